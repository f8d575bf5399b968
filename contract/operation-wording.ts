import { kindTraits } from './kinds';
import { type OperationSummary, selectedCauses } from './operation';
import { formatCount } from './quantities';
import { stateLabels } from './states';
import { countOf } from './wording';

/** What a selection asks for besides its filter, such as "dead rows, 2 causes, older than 7d". */
export function describeSelection({ kind, state, select }: OperationSummary): string {
  const causes = selectedCauses(select);
  return [
    kindTraits[kind].erases ? 'rows in every state' : `${stateLabels[state]} rows`,
    select.ids && `${formatCount(select.ids.length)} picked by id`,
    causes && `with ${causes.length === 1 ? 'one cause' : countOf(causes.length, 'cause')}`,
    select.olderThan && `older than ${select.olderThan}`,
    (select.operation ?? select.receipt) && 'of an earlier operation',
    select.archived && 'also from the archive',
  ]
    .filter(Boolean)
    .join(', ');
}

/** Such as "90 applied, 87 delivered, 3 not delivered". */
export function describeCounts({ counts, delivered, undelivered }: OperationSummary): string {
  const others = {
    delivered,
    'not delivered': undelivered,
    skipped: counts.skipped,
    unknown: counts.unknown,
  };
  const named = Object.entries(others).flatMap(([name, count]) =>
    count > 0 ? [`${formatCount(count)} ${name}`] : [],
  );
  return [`${formatCount(counts.applied)} applied`, ...named].join(', ');
}

/** Who let it run, or why nobody had to. Empty if nobody has. */
export function describeApproval({ approvals, approvalsNeeded, brokenGlass }: OperationSummary): string {
  if (brokenGlass) return `glass broken by ${brokenGlass.by}`;
  if (approvals.length > 0) return `approved by ${approvals.map(({ by }) => by).join(', ')}`;
  return approvalsNeeded === 0 ? 'no approval needed' : '';
}
