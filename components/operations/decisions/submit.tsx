import { type ReactNode, useState } from 'react';
import { AnotherDryRun } from '@/components/operations/another-dry-run';
import { actionPhrase } from '@/components/operations/wording';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Field, Input } from '@/components/ui/fields';
import { Form, type FormValues } from '@/components/ui/form';
import { capitalize } from '@/components/ui/format';
import { ErrorNotice } from '@/components/ui/notice';
import { Time } from '@/components/ui/time';
import { kindTraits } from '@/contract/kinds';
import type { Operation, Preview } from '@/contract/operation';
import { countOf } from '@/contract/wording';
import { DecisionButton } from './decision-button';
import { PaceField, paceOf } from './pace-field';
import { useDecision } from './use-decision';

interface SubmitProps {
  operation: Operation;
  preview: Preview;
}

/** On a phone, scrolling to the field would carry the reader past the warnings. */
function focusInPlace(input: HTMLInputElement | null): void {
  input?.focus({ preventScroll: true });
}

function SubmitForm({ operation, preview }: SubmitProps): ReactNode {
  const { id, kind, source, approvalsNeeded, expiresAt } = operation;
  const submit = useDecision('submitOperation');
  const [typedName, setTypedName] = useState('');
  const { needsTypedName, followsDelivery } = kindTraits[kind];

  function send(valueOf: FormValues): void {
    submit.mutate({
      id,
      reason: valueOf('reason'),
      confirm: needsTypedName ? typedName.trim() : undefined,
      rowsPerSecond: paceOf(valueOf),
      canary: followsDelivery ? Number(valueOf('canary')) : undefined,
    });
  }

  return (
    <Form onSubmit={send}>
      <Field label="Reason">
        <Input
          ref={focusInPlace}
          name="reason"
          required
          maxLength={2000}
          autoComplete="off"
          placeholder="What happened, and why this is safe"
        />
      </Field>
      <div className="grid grid-cols-2 gap-3">
        <PaceField rowsPerSecond={preview.suggestedPace.rowsPerSecond} />
        {followsDelivery && (
          <Field label="Canary rows" hint="Tried first; 0 for none.">
            <Input
              name="canary"
              type="number"
              required
              min={0}
              max={1_000_000}
              defaultValue={preview.proposedCanary ?? preview.suggestedPace.canary}
            />
          </Field>
        )}
      </div>
      {needsTypedName && (
        <Field
          label={
            <>
              Type <code className="rounded-sm bg-sunken px-1">{source}</code> to confirm
            </>
          }
        >
          <Input
            value={typedName}
            onChange={({ target }) => setTypedName(target.value)}
            autoComplete="off"
            autoCapitalize="none"
            spellCheck={false}
          />
        </Field>
      )}
      <ErrorNotice error={submit.error} />
      <Button
        type="submit"
        variant={needsTypedName ? 'danger' : 'primary'}
        size="lg"
        disabled={needsTypedName && typedName.trim() !== source}
        busy={submit.isPending}
      >
        {approvalsNeeded > 0
          ? `Request approval to ${actionPhrase(operation)}`
          : capitalize(actionPhrase(operation))}
      </Button>
      <p className="text-xs text-muted">
        {approvalsNeeded > 0
          ? `Nothing changes until ${countOf(approvalsNeeded, 'other person has', 'other people have')} approved.`
          : 'This needs no approval, and runs at once.'}
        {expiresAt && (
          <>
            {' '}
            The dry run expires <Time value={expiresAt} />.
          </>
        )}
      </p>
    </Form>
  );
}

export function Submit({ operation, preview }: SubmitProps): ReactNode {
  const { decisions, counts, kind, state, archive } = operation;
  // An erasure with no rows still removes the texts that name its person, and gives a certificate.
  const isEmpty = counts.selected === 0 && !kindTraits[kind].erases;
  const refusal = isEmpty ? 'No rows are selected, so there is nothing to request.' : decisions.submit;
  return (
    <Card title="Request">
      {refusal ? (
        <p className="text-muted">{refusal}</p>
      ) : (
        <SubmitForm operation={operation} preview={preview} />
      )}
      <div className="mt-3 flex flex-wrap gap-2 border-t pt-3 empty:hidden">
        {!refusal && kindTraits[kind].archiveOptionalFor.includes(state) && (
          <AnotherDryRun operation={operation} archive={!archive}>
            Preview {archive ? 'without' : 'with'} an archive
          </AnotherDryRun>
        )}
        <DecisionButton operation={operation} decision="cancel" size="sm" />
      </div>
    </Card>
  );
}
