import { undeliveredAfterOf } from '@/contract/config/health';
import { countOf } from '@/contract/wording';
import { type AgingRow, answered } from '@/core/health/sampler/state';
import type { Facts, Rule } from './facts';
import { newestDeliveredAt } from './left-rows';
import { longWaiting } from './replayed-rows';
import { errorOf, hasFailed, undeliveredRows, waitOf, waitWords } from './undelivered-rows';

/** Untried rows wait behind it, and none that is newer has gone. */
const holdsOthersUp = (facts: Facts, { id, since }: AgingRow): boolean =>
  longWaiting(facts).some((other) => other.id !== id && !other.attempts) &&
  (newestDeliveredAt(facts) ?? -Infinity) - since < facts.settings.thresholds.stoppedAfter;

/** The first row of the table that has failed for too long to be a passing fault. */
export function findPoisonRow(facts: Facts): AgingRow | undefined {
  const { state, settings, figures } = facts;
  const { poisonAttempts, stoppedAfter, overdueAfter, retryingRows } = settings.thresholds;
  // Where every row fails, the fault lies with none of them.
  const retrying = figures.retrying.value ?? 0;
  if (retrying >= retryingRows && retrying >= (figures.pending.value ?? 0)) return undefined;
  const head = answered(state, 'undelivered')?.answer.head ?? [];
  return undeliveredRows(facts).find((row) => {
    if (!head.some(({ id }) => id === row.id) || !hasFailed(facts, row)) return false;
    if ((row.attempts ?? 0) >= poisonAttempts) return waitOf(facts, row) >= stoppedAfter;
    // A relay that counts no attempts may have failed any number of times.
    const isSuspect = !row.attempts || (row.attempts > 1 && holdsOthersUp(facts, row));
    return waitOf(facts, row) >= (isSuspect ? overdueAfter : undeliveredAfterOf(settings.thresholds));
  });
}

export const poisonRow: Rule = (facts) => {
  const row = findPoisonRow(facts);
  if (!row) return undefined;
  const { id, state, attempts } = row;
  const others = (facts.headline.backlog.value ?? 1) - 1;
  const isBlocking = holdsOthersUp(facts, row);
  const error = errorOf(facts, row);
  const failed = attempts ? `has failed ${countOf(attempts, 'time')} in` : 'has been failing for';
  return {
    code: 'poison-row',
    severity: isBlocking ? 'critical' : 'warning',
    // An alert leaves out what follows the colon.
    message: `${id === null ? 'A row' : `Row ${id}`}, at the head of the table, ${failed} ${waitWords(facts, row)}${error ? `: "${error}"` : '.'}`,
    evidence: [
      'The mapping has no dead state, so nothing takes a row that keeps failing out of the way.',
      ...(isBlocking
        ? [
            `${countOf(others, 'row waits', 'rows wait')} behind it, and no newer row was seen to be delivered.`,
          ]
        : []),
    ],
    rows: id === null ? [] : [{ id, state, note: 'is the first row that keeps failing' }],
    repairs: id === null ? undefined : [{ kind: 'discard', select: { state, ids: [id] } }],
    nextStep:
      'Mend what its error names. If it can never be delivered, discard it: it is archived, and can be restored.',
  };
};
