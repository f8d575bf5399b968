import type { ReactNode } from 'react';
import { Notice } from '@/components/ui/notice';
import type { Operation } from '@/contract/operation';
import { DecisionButton } from './decision-button';

/** Warns that an operation ran without approval, until someone else has reviewed it. */
export function BrokenGlass({ operation }: { operation: Operation }): ReactNode {
  const { brokenGlass } = operation;
  if (!brokenGlass || brokenGlass.review) return null;
  return (
    <Notice
      tone="bad"
      title={`${brokenGlass.by} ran this without approval`}
      action={<DecisionButton operation={operation} decision="review" />}
    >
      “{brokenGlass.reason}” Another approver has yet to review it.
    </Notice>
  );
}
