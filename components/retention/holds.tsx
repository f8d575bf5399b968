import { Lock } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { useApiMutation } from '@/components/api/hooks';
import { useRoleRefusal, useRoleRefusals } from '@/components/api/session';
import { Card } from '@/components/ui/card';
import { DialogButton } from '@/components/ui/dialog-button';
import { Field, Input } from '@/components/ui/fields';
import { FormDialog, ReasonField } from '@/components/ui/form-dialog';
import { capitalize, formatExact } from '@/components/ui/format';
import { LocalTimeInput } from '@/components/ui/local-time-input';
import { Prose } from '@/components/ui/prose';
import { Time } from '@/components/ui/time';
import type { Hold } from '@/contract/api/retention';
import { HoldMatches } from './hold-matches';

function describeHold({ aggregate, type, from, to }: Hold): string {
  const parts = [
    aggregate && `aggregate ${aggregate}`,
    type && `type ${type}`,
    from && `created from ${formatExact(Date.parse(from))}`,
    to && `created before ${formatExact(Date.parse(to))}`,
  ];
  return capitalize(parts.filter(Boolean).join(', ') || 'every row');
}

/** The text once typing has paused, since each count reads the table. */
function useSettledText(text: string): string | undefined {
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(text), 400);
    return () => clearTimeout(timer);
  }, [text]);
  return settled.trim() || undefined;
}

function PlaceHoldDialog({ source, onClose }: { source: string; onClose: () => void }): ReactNode {
  const [aggregate, setAggregate] = useState('');
  const [type, setType] = useState('');
  const [from, setFrom] = useState<string | null>(null);
  const [to, setTo] = useState<string | null>(null);
  const place = useApiMutation('placeHold', { onSuccess: onClose });
  return (
    <FormDialog
      title={`Place a hold in ${source}`}
      description="Rows that match everything you fill in are kept from every purge, and so are their archives, until the hold is lifted."
      submitLabel="Place the hold"
      request={place}
      onSubmit={(valueOf) =>
        place.mutate({
          name: source,
          aggregate: valueOf('aggregate').trim() || null,
          type: valueOf('type').trim() || null,
          from,
          to,
          reason: valueOf('reason'),
        })
      }
      onClose={onClose}
    >
      <div className="grid gap-3 sm:grid-cols-2">
        <Field label="Aggregate">
          <Input name="aggregate" autoComplete="off" onChange={({ target }) => setAggregate(target.value)} />
        </Field>
        <Field label="Type">
          <Input name="type" autoComplete="off" onChange={({ target }) => setType(target.value)} />
        </Field>
        <Field label="Created from">
          <LocalTimeInput value={from} onChange={setFrom} />
        </Field>
        <Field label="Created before">
          <LocalTimeInput value={to} onChange={setTo} />
        </Field>
      </div>
      <div aria-live="polite">
        <HoldMatches
          name={source}
          aggregate={useSettledText(aggregate)}
          type={useSettledText(type)}
          from={from ?? undefined}
          to={to ?? undefined}
        />
      </div>
      <ReasonField />
    </FormDialog>
  );
}

function LiftHoldDialog({ hold, onClose }: { hold: Hold; onClose: () => void }): ReactNode {
  const lift = useApiMutation('liftHold', { onSuccess: onClose });
  return (
    <FormDialog
      title="Lift the hold"
      description={`${describeHold(hold)}. The next purge may delete these rows, and their archives may expire.`}
      submitLabel="Lift the hold"
      danger
      request={lift}
      onSubmit={(valueOf) => lift.mutate({ name: hold.source, id: hold.id, reason: valueOf('reason') })}
      onClose={onClose}
    >
      <ReasonField />
    </FormDialog>
  );
}

export function HoldList({ holds, showsMatches }: { holds: Hold[]; showsMatches?: boolean }): ReactNode {
  const liftRefusal = useRoleRefusals('approver');
  return (
    <ul className="divide-y">
      {holds.map((hold) => (
        <li key={hold.id} className="flex items-center justify-between gap-3 px-4 py-2">
          <div className="min-w-0 wrap-anywhere">
            <p className="font-medium">{describeHold(hold)}</p>
            <p className="text-muted">
              “{hold.reason}” · {hold.placedBy} · <Time value={hold.placedAt} />
            </p>
            {hold.note && (
              <p className="text-muted">
                <Prose>{hold.note}</Prose>
              </p>
            )}
            {showsMatches && <HoldMatches name={hold.source} hold={hold.id} />}
          </div>
          <DialogButton size="sm" label="Lift…" unavailable={liftRefusal(hold.source)}>
            {(close) => <LiftHoldDialog hold={hold} onClose={close} />}
          </DialogButton>
        </li>
      ))}
    </ul>
  );
}

export function Holds({ source, holds }: { source: string; holds: Hold[] }): ReactNode {
  const place = (
    <DialogButton
      size="sm"
      icon={Lock}
      label="Place a hold…"
      unavailable={useRoleRefusal('operator', source)}
    >
      {(close) => <PlaceHoldDialog source={source} onClose={close} />}
    </DialogButton>
  );
  return (
    <Card
      title="Holds"
      description={holds.length === 0 && 'No rows are held back from purges.'}
      actions={place}
      flush
    >
      {holds.length > 0 && <HoldList holds={holds} showsMatches />}
    </Card>
  );
}
