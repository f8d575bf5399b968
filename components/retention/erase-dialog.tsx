import type { ReactNode } from 'react';
import { useDryRun } from '@/components/operations/use-dry-run';
import { useUnavailable } from '@/components/operations/use-unavailable';
import { Field, Input } from '@/components/ui/fields';
import { FormDialog } from '@/components/ui/form-dialog';
import { ObstacleDetails } from '@/components/ui/unavailable';

/** The filter goes in the request's body alone. In a URL it would stay in the browser's history and in proxies' logs. */
export function EraseDialog({ source, onClose }: { source: string; onClose: () => void }): ReactNode {
  const obstacle = useUnavailable(source, 'erase', 'discarded');
  const dryRun = useDryRun();
  return (
    <FormDialog
      title={`Erase a person from ${source}`}
      description="Their messages go from every state and from the archive, with no copy. Nothing is erased until the dry run is submitted and approved."
      submitLabel="Start the dry run"
      disabled={obstacle !== null}
      request={{ error: dryRun.error, isPending: dryRun.isPending || dryRun.isSuccess }}
      onSubmit={(valueOf) => dryRun.mutate({ source, kind: 'erase', select: { q: valueOf('q') } })}
      onClose={onClose}
    >
      <Field label="Filter" hint="As for messages. It may match a masked value exactly, which is audited.">
        <Input
          name="q"
          required
          placeholder="payload.email:name@example.com"
          autoComplete="off"
          autoCapitalize="none"
          spellCheck={false}
        />
      </Field>
      {obstacle && (
        <div className="rounded-md border p-3">
          <ObstacleDetails {...obstacle} />
        </div>
      )}
    </FormDialog>
  );
}
