import type { ReactNode } from 'react';
import type { ButtonLook } from '@/components/ui/button';
import { erasedMark } from '@/contract/masking';
import type { Operation, Selection } from '@/contract/operation';
import { DryRunButton } from './dry-run-button';

interface AnotherDryRunProps extends ButtonLook {
  operation: Operation;
  /** What differs from the operation's own selection. */
  select?: Selection;
  archive?: boolean;
  children: ReactNode;
}

export function AnotherDryRun({
  operation,
  select,
  archive = operation.archive,
  ...rest
}: AnotherDryRunProps): ReactNode {
  const { id, source, kind } = operation;
  if (operation.select.q === erasedMark) return null;
  const change = operation.change ? { sameAs: id } : undefined;
  return (
    <DryRunButton
      size="sm"
      {...rest}
      input={{ source, kind, archive, change, select: { ...operation.select, ...select } }}
    />
  );
}
