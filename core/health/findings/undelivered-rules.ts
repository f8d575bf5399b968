import { undeliveredAfterOf } from '@/contract/config/health';
import { countOf } from '@/contract/wording';
import { type AgingRow, answered } from '@/core/health/sampler/state';
import { watchedRows } from '@/outbox/health-answers';
import { type Facts, messagesLink, type Rule, span } from './facts';
import { wholeWaiting } from './left-rows';
import { findPoisonRow } from './poison-rule';
import { errorOf, oldRows, waitWords } from './undelivered-rows';

/** Whether another finding already says why this row waits. */
function isExplained(facts: Facts, row: AgingRow): boolean {
  const anyOf = (...codes: string[]): boolean => codes.some((code) => facts.raised.has(code));
  if (anyOf('poison-row') && findPoisonRow(facts) === row) return true;
  const holders = answered(facts.state, 'aggregates')?.answer.longest ?? [];
  if (anyOf('blocked-aggregate') && holders.some(({ holderId }) => holderId === row.id)) return true;
  if (row.state === 'inFlight') return anyOf('stuck-in-flight', 'overdue');
  return (
    row.isDue &&
    anyOf(
      'relay-stopped',
      'lock-blocked',
      'draining',
      'falling-behind',
      'blocked-aggregate',
      'overdue',
      'passed-over',
      'attempts-pile-up',
    )
  );
}

function noteOn(facts: Facts, row: AgingRow): string {
  const error = errorOf(facts, row);
  const parts = [
    `undelivered for ${waitWords(facts, row)}`,
    row.attempts && countOf(row.attempts, 'attempt'),
    row.state === 'inFlight' ? 'in flight' : !row.isDue && 'next try not yet due',
    error && `"${error}"`,
  ];
  return parts.filter(Boolean).join(', ');
}

/** Only a few of the old rows are followed. The rest are counted less often, and may include replayed ones. */
function countOld(facts: Facts, rows: AgingRow[]): string {
  const { old = [], undated = [] } = answered(facts.state, 'undelivered')?.answer ?? {};
  const words = (count: number): string => countOf(count, 'row has', 'rows have');
  const isListed =
    new Set([...old, ...undated].map(({ id }) => id)).size < watchedRows &&
    rows.every(({ id }) => id !== null);
  if (isListed) return words(rows.length);
  const noneIsExcused = facts.state.undelivered.every((row) => row.isDated && row.replayedAt === null);
  const counted = noneIsExcused ? answered(facts.state, 'waiting')?.answer.oldCount : undefined;
  if (counted) return `${wholeWaiting(facts) ? '' : 'At least '}${words(counted)}`;
  return `At least ${words(new Set(rows.map(({ id }) => id)).size)}`;
}

/** Where nothing shows whether a postponed row was tried, it may be scheduled. */
function scheduleDoubt({ settings }: Facts, rows: AgingRow[]): string[] {
  const isOpen = ({ state, isDue, attempts, hasError }: AgingRow): boolean =>
    state === 'pending' && !isDue && attempts === null && hasError === null;
  if (settings.neverTried || settings.columns.attempts || !rows.some(isOpen)) return [];
  return [
    'Their due time is in the future, and nothing in the mapping shows whether that is a schedule or a backoff. If the relay never moves a due time, say `neverTried: true`.',
  ];
}

/** The last resort: an old row is never healthy, whatever its attempts, lease or next try. */
export const undelivered: Rule = (facts) => {
  const all = oldRows(facts);
  const rows = all.filter((row) => !isExplained(facts, row));
  const [first] = rows;
  const [oldest] = all;
  if (!first || !oldest) return undefined;
  const mayBeScheduled = rows.every(({ isFirstTry }) => isFirstTry);
  return {
    code: 'undelivered',
    severity: mayBeScheduled ? 'notice' : 'warning',
    message: `${countOld(facts, all)} been undelivered for over ${span(undeliveredAfterOf(facts.settings.thresholds))}, the oldest for ${waitWords(facts, oldest)}.`,
    evidence: mayBeScheduled
      ? ['They are in flight, became due only lately and have not failed, so they may have been scheduled.']
      : scheduleDoubt(facts, rows),
    rows: rows
      .slice(0, 5)
      .flatMap((row) =>
        row.id === null ? [] : [{ id: row.id, state: row.state, note: noteOn(facts, row) }],
      ),
    nextStep:
      'Open the rows, and see why they do not get through. Mend that, or discard those that can never be delivered.',
    link: messagesLink(
      facts,
      first.state,
      first.state === 'pending' ? 'Open the pending rows' : 'Open the rows in flight',
    ),
  };
};

/** A slot that has not moved for `undeliveredAfter` since rows were written. */
export function restingSlot({ state, settings, at }: Facts): { name: string; waitMs: number } | undefined {
  return Object.entries(state.resting)
    .map(([key, { writtenAt }]) => ({ name: key.split(' ')[0] ?? key, waitMs: at - (writtenAt ?? Infinity) }))
    .find(({ waitMs }) => waitMs >= undeliveredAfterOf(settings.thresholds));
}

/** The same for a relay that reads the log, whose lag can stay under `slotLag` for days. */
export const undeliveredInLog: Rule = (facts) => {
  const slot = answered(facts.state, 'activity') && restingSlot(facts);
  if (!slot || facts.raised.has('relay-stopped')) return undefined;
  return {
    code: 'undelivered',
    severity: 'warning',
    message: `Rows have been undelivered for at least ${span(slot.waitMs)}: the replication slot ${slot.name} has not moved since they were written.`,
    evidence: ['The relay is connected, and confirms nothing.'],
    nextStep: "Read the relay's log for a message that it cannot publish.",
  };
};
