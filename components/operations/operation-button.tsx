'use client';

import type { ReactNode } from 'react';
import { Button, type ButtonLook } from '@/components/ui/button';
import { Dialog } from '@/components/ui/dialog';
import { ErrorNotice } from '@/components/ui/notice';
import { type OperationKind, operationVerb, type Selection } from '@/contract/operation';
import { countOf } from '@/contract/wording';
import { UnavailableButton } from './unavailable';
import { useDryRun } from './use-dry-run';
import { useObstacle } from './use-obstacle';
import { actionLabel } from './wording';

interface OperationButtonProps extends ButtonLook {
  source: string;
  kind: OperationKind;
  select: Selection;
  count?: number;
  /** What it acts on where no count says so: "all matching". */
  rows?: string;
  /** A reason of the caller's own why it cannot be used. */
  unavailable?: string | null;
}

/** One click starts a dry run, which changes nothing, and opens it. */
export function OperationButton(props: OperationButtonProps): ReactNode {
  const { source, kind, select, count, rows, unavailable, ...look } = props;
  const state = select.state ?? (kind === 'purge' ? 'sent' : 'dead');
  const sourceObstacle = useObstacle(source, kind, state);
  const dryRun = useDryRun();
  const object = rows ?? (count === undefined ? undefined : countOf(count, 'row'));
  const label = object ? actionLabel(kind, state, object) : operationVerb(kind, state);

  const obstacle = unavailable ? { reason: unavailable } : sourceObstacle;
  if (obstacle) {
    return (
      <UnavailableButton {...look} obstacle={obstacle}>
        {label}
      </UnavailableButton>
    );
  }
  return (
    <>
      <Button
        {...look}
        title="Starts a dry run. Nothing changes yet."
        busy={dryRun.isPending || dryRun.isSuccess}
        onClick={() => dryRun.mutate({ source, kind, select })}
      >
        {label}
      </Button>
      {dryRun.error && (
        <Dialog title="The dry run did not start" onClose={dryRun.reset}>
          <ErrorNotice error={dryRun.error} />
        </Dialog>
      )}
    </>
  );
}
