import type { ReactNode } from 'react';
import type { Input } from '@/components/api/client';
import { useRoleRefusal } from '@/components/api/session';
import { Button, type ButtonLook } from '@/components/ui/button';
import { Dialog } from '@/components/ui/dialog';
import { ErrorNotice } from '@/components/ui/notice';
import { type Obstacle, UnavailableButton } from '@/components/ui/unavailable';
import { useDryRun } from './use-dry-run';

interface DryRunButtonProps extends ButtonLook {
  input: Input<'startOperation'>;
  obstacle?: Obstacle | null;
  /** For a kind that needs a change first. The editor then starts the dry run. */
  onOpenEditor?: () => void;
  children: ReactNode;
}

export function DryRunButton({ input, obstacle, onOpenEditor, ...button }: DryRunButtonProps): ReactNode {
  const dryRun = useDryRun();
  const roleRefusal = useRoleRefusal('operator', input.source);
  if (obstacle) return <UnavailableButton {...button} obstacle={obstacle} />;
  if (roleRefusal) return <UnavailableButton {...button} obstacle={{ reason: roleRefusal }} />;
  if (onOpenEditor) return <Button {...button} aria-haspopup="dialog" onClick={onOpenEditor} />;
  return (
    <>
      <Button
        {...button}
        title="Starts a dry run. Nothing changes yet."
        busy={dryRun.isPending || dryRun.isSuccess}
        onClick={() => dryRun.mutate(input)}
      />
      {dryRun.error && (
        <Dialog title="The dry run did not start" onClose={dryRun.reset}>
          <ErrorNotice error={dryRun.error} />
        </Dialog>
      )}
    </>
  );
}
