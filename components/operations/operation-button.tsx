'use client';

import type { ReactNode } from 'react';
import type { ButtonLook } from '@/components/ui/button';
import { type OperationKind, operationVerb, selectedState } from '@/contract/kinds';
import type { Selection } from '@/contract/operation';
import { countOf } from '@/contract/wording';
import { DryRunButton } from './dry-run-button';
import { useUnavailable } from './use-unavailable';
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
  onOpenEditor?: () => void;
}

/** One click starts a dry run, which changes nothing, and opens it. */
export function OperationButton(props: OperationButtonProps): ReactNode {
  const { source, kind, select, count, rows, unavailable, ...look } = props;
  const state = selectedState(kind, select.state) ?? 'dead';
  const inSource = useUnavailable(source, kind, state);
  const object = rows ?? (count === undefined ? undefined : countOf(count, 'row'));
  return (
    <DryRunButton
      {...look}
      input={{ source, kind, select }}
      obstacle={unavailable ? { reason: unavailable } : inSource}
    >
      {object ? actionLabel(kind, state, object) : operationVerb(kind, state)}
    </DryRunButton>
  );
}
