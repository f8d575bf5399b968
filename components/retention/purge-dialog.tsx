import { type ReactNode, useState } from 'react';
import { useApi } from '@/components/api/hooks';
import { useDryRun } from '@/components/operations/use-dry-run';
import { useUnavailable } from '@/components/operations/use-unavailable';
import { Checkbox, Field, Input, Select } from '@/components/ui/fields';
import type { FormValues } from '@/components/ui/form';
import { FormDialog } from '@/components/ui/form-dialog';
import { capitalize } from '@/components/ui/format';
import { Notice } from '@/components/ui/notice';
import { ObstacleDetails } from '@/components/ui/unavailable';
import { type State, state as stateSchema } from '@/contract/states';

const purgeable = ['sent', 'discarded', 'dead'] as const;

export function PurgeDialog({ source, onClose }: { source: string; onClose: () => void }): ReactNode {
  const [state, setState] = useState<State>('sent');
  const [wantsArchive, setWantsArchive] = useState(true);
  const archive = wantsArchive || state !== 'sent';
  const obstacle = useUnavailable(source, 'purge', state);
  const dryRun = useDryRun();
  const [wantsConsumed, setWantsConsumed] = useState(true);
  const hasInboxes =
    Boolean(useApi('getReconciliation', { name: source }).data?.inboxes.length) && state === 'sent';

  function start(valueOf: FormValues): void {
    dryRun.mutate({
      source,
      kind: 'purge',
      archive,
      select: {
        state,
        olderThan: valueOf('olderThan'),
        keepUnconsumed: (hasInboxes && wantsConsumed) || undefined,
      },
    });
  }

  return (
    <FormDialog
      title={`Purge rows of ${source}`}
      description="A dry run comes first. Nothing is deleted until you have seen it and sent the request."
      submitLabel="Start the dry run"
      disabled={obstacle !== null}
      request={{ error: dryRun.error, isPending: dryRun.isPending || dryRun.isSuccess }}
      onSubmit={start}
      onClose={onClose}
    >
      <div className="grid grid-cols-2 gap-3">
        <Field label="State">
          <Select value={state} onChange={({ target }) => setState(stateSchema.parse(target.value))}>
            {purgeable.map((option) => (
              <option key={option} value={option}>
                {capitalize(option)}
              </option>
            ))}
          </Select>
        </Field>
        <Field label="Older than" hint="Such as 12h, 7d or 4w.">
          <Input name="olderThan" required defaultValue="30d" autoComplete="off" />
        </Field>
      </div>
      <Checkbox
        label={
          state === 'sent'
            ? 'Archive the rows, so that they can be restored'
            : 'Rows that were never delivered are always archived'
        }
        checked={archive}
        disabled={state !== 'sent'}
        onChange={({ target }) => setWantsArchive(target.checked)}
      />
      {hasInboxes && (
        <Checkbox
          label="Keep the rows that an inbox lacks"
          checked={wantsConsumed}
          onChange={({ target }) => setWantsConsumed(target.checked)}
        />
      )}
      {!archive && (
        <Notice tone="warn">
          It is faster and needs no room for an archive, but the rows are gone for good.
        </Notice>
      )}
      {obstacle && (
        <div className="rounded-md border p-3">
          <ObstacleDetails {...obstacle} />
        </div>
      )}
    </FormDialog>
  );
}
