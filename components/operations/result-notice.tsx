import type { ReactNode } from 'react';
import { Notice } from '@/components/ui/notice';
import { kindTraits, undoKinds } from '@/contract/kinds';
import type { Operation, Selection } from '@/contract/operation';
import { countOf } from '@/contract/wording';
import { DecisionButton } from './decisions/decision-button';
import { DryRunButton } from './dry-run-button';
import { actionLabel, describeProblem } from './wording';

/** The rows whose change the source has lost. A sweep or an undo finds them again by its own selection. */
function PreviewRolledBack({ operation }: { operation: Operation }): ReactNode {
  const { id, source, kind, state, archive, rolledBack, select } = operation;
  const hasListedThem = !select.olderThan && !undoKinds.includes(kind);
  const lost: Selection = {
    state,
    keepUnconsumed: select.keepUnconsumed,
    archived: select.archived,
    receipt: { operation: id, rows: 'rolledBack' },
  };
  return (
    <DryRunButton size="sm" input={{ source, kind, archive, select: hasListedThem ? lost : select }}>
      {actionLabel(kind, state, hasListedThem ? countOf(rolledBack, 'lost row') : 'the lost rows')}
    </DryRunButton>
  );
}

/** What went wrong with an operation's rows, with the next step. */
export function ResultNotice({ operation }: { operation: Operation }): ReactNode {
  const { status, result, finishedAt, rolledBack, unacknowledged } = operation;
  const problem = describeProblem(operation);
  if (!problem || (!finishedAt && rolledBack === 0)) return null;
  const action = (
    <div className="flex flex-wrap gap-2 empty:hidden">
      {rolledBack > 0 && !kindTraits[operation.kind].erases && <PreviewRolledBack operation={operation} />}
      {status !== 'failed' && <DecisionButton operation={operation} decision="acknowledge" size="sm" />}
    </div>
  );
  return (
    <Notice
      tone={!unacknowledged && finishedAt ? 'neutral' : result === 'failed' ? 'bad' : 'warn'}
      action={action}
    >
      {problem}
    </Notice>
  );
}
