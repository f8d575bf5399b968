import { Lock } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useApiMutation } from '@/components/api/hooks';
import { useRoleRefusal } from '@/components/api/session';
import { Card } from '@/components/ui/card';
import { DialogButton } from '@/components/ui/dialog-button';
import { Field, Input } from '@/components/ui/fields';
import { FormDialog, ReasonField } from '@/components/ui/form-dialog';
import { capitalize, formatExact } from '@/components/ui/format';
import { LocalTimeInput } from '@/components/ui/local-time-input';
import { Time } from '@/components/ui/time';
import type { Hold } from '@/contract/api/retention';

function describeHold({ aggregate, type, from, to }: Hold): string {
  const parts = [
    aggregate && `aggregate ${aggregate}`,
    type && `type ${type}`,
    from && `created from ${formatExact(Date.parse(from))}`,
    to && `created before ${formatExact(Date.parse(to))}`,
  ];
  return capitalize(parts.filter(Boolean).join(', ') || 'every row');
}

function PlaceHoldDialog({ source, onClose }: { source: string; onClose: () => void }): ReactNode {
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
          <Input name="aggregate" autoComplete="off" />
        </Field>
        <Field label="Type">
          <Input name="type" autoComplete="off" />
        </Field>
        <Field label="Created from">
          <LocalTimeInput value={from} onChange={setFrom} />
        </Field>
        <Field label="Created before">
          <LocalTimeInput value={to} onChange={setTo} />
        </Field>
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

export function Holds({ source, holds }: { source: string; holds: Hold[] }): ReactNode {
  const liftRefusal = useRoleRefusal('approver');
  const place = (
    <DialogButton size="sm" icon={Lock} label="Place a hold…" unavailable={useRoleRefusal('operator')}>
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
      {holds.length > 0 && (
        <ul className="divide-y">
          {holds.map((hold) => (
            <li key={hold.id} className="flex items-center justify-between gap-3 px-4 py-2">
              <div className="min-w-0 wrap-anywhere">
                <p className="font-medium">{describeHold(hold)}</p>
                <p className="text-muted">
                  “{hold.reason}” · {hold.placedBy} · <Time value={hold.placedAt} />
                </p>
              </div>
              <DialogButton size="sm" label="Lift…" unavailable={liftRefusal}>
                {(close) => <LiftHoldDialog hold={hold} onClose={close} />}
              </DialogButton>
            </li>
          ))}
        </ul>
      )}
    </Card>
  );
}
