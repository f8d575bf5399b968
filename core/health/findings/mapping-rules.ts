// These set the mapping against what the relay is seen to do.
import { second } from '@/contract/duration';
import type { Finding } from '@/contract/health';
import { countOf } from '@/contract/wording';
import { changeOver } from '@/core/health/sampler/trends';
import { watchedRows } from '@/outbox/health-answers';
import type { RowTrait } from '@/outbox/row-patterns';
import { type Facts, messagesLink, type Rule, span } from './facts';
import {
  findLeftRows,
  hasGonePast,
  type LeftRows,
  newestDeliveredAt,
  rowsIn,
  wholeWaiting,
} from './left-rows';
import { isUntouchedReplay, jobEvidence, longWaiting } from './replayed-rows';

const quoted = (values: string[]): string => values.map((value) => `\`${value}\``).join(' or ');

function traitEvidence(trait: RowTrait): string {
  switch (trait.by) {
    case 'status':
      return `They have the status ${quoted(trait.values)}, which the mapping counts as pending.`;
    case 'attempts':
      return `Each has had at least ${countOf(trait.least, 'attempt')}.`;
    case 'error':
      return 'Each has an error on record.';
    case 'type':
      return `They have the type ${quoted(trait.values)}, and none of the rows delivered lately has.`;
    case 'creation':
      return 'Neither their status, attempts, error nor type sets them apart. They may lie behind a cursor, or in a partition with no worker.';
  }
}

function relayEvidence(facts: Facts, { arePassedOver }: LeftRows): string {
  if (!arePassedOver) return 'No newer row was seen to be delivered, so the relay may instead have stopped.';
  const createdAt = newestDeliveredAt(facts);
  return createdAt === undefined
    ? 'The relay has been seen at work on other rows while these stayed as they were.'
    : `A row that was created ${span(facts.at - createdAt)} ago, after they became due, has been delivered.`;
}

/** What the findings on left rows have in common. */
function describeLeft(
  facts: Facts,
  left: LeftRows,
): Omit<Finding, 'code' | 'message'> & { count: string; waited: string } {
  const { settings } = facts;
  const { trait, groups } = left;
  const yaml = facts.changes.takeOutOfPending(trait);
  const effect =
    typeof settings.states.dead === 'object'
      ? 'counts them as discarded, since dead rows have a table of their own'
      : 'counts them as dead, so that they can be replayed or discarded';
  const mend = yaml ? `change the mapping as shown: it ${effect}` : 'narrow `states.pending`';
  return {
    severity: 'warning',
    count: `${wholeWaiting(facts) ? '' : 'At least '}${countOf(rowsIn(groups), 'row has', 'rows have')}`,
    waited: span(Math.max(...groups.map(({ longestSeconds }) => longestSeconds ?? 0)) * second),
    evidence: [relayEvidence(facts, left), traitEvidence(trait)],
    rows: groups.slice(0, 5).flatMap(({ exampleId: id, count }) =>
      id === null
        ? []
        : [
            {
              id,
              state: 'pending',
              note: count === 1 ? 'is one of them' : `is one of ${countOf(count, 'row')} alike`,
            },
          ],
    ),
    yaml,
    nextStep: `Compare \`states.pending\` with the relay's query. If the relay never takes such rows, ${mend}.`,
    link: messagesLink(facts, 'pending', 'Open the pending rows'),
  };
}

const isPile = ({ trait, groups }: LeftRows): boolean =>
  trait.by === 'attempts' &&
  trait.least > 1 &&
  rowsIn(groups.filter(({ attempts }) => attempts === trait.least)) * 2 > rowsIn(groups);

/** While a backlog drains, or replayed rows are ignored, rows wait for a reason that is known. */
function unexplainedLeftRows(facts: Facts): LeftRows | undefined {
  const onlyReplayed =
    facts.raised.has('replay-ignored') && longWaiting(facts).every((row) => isUntouchedReplay(facts, row));
  return facts.raised.has('draining') || onlyReplayed ? undefined : findLeftRows(facts);
}

export const attemptsPileUp: Rule = (facts) => {
  const left = unexplainedLeftRows(facts);
  if (left?.trait.by !== 'attempts' || !isPile(left)) return undefined;
  const { count, waited, ...finding } = describeLeft(facts, left);
  const message = `${count} stopped at ${left.trait.least} attempts, which looks like the relay's limit. The mapping still counts such rows as pending.`;
  const evidence = [
    `They have been due for up to ${waited}, and no row is seen to get more attempts.`,
    relayEvidence(facts, left),
  ];
  return { ...finding, code: 'attempts-pile-up', message, evidence };
};

export const passedOver: Rule = (facts) => {
  const left = unexplainedLeftRows(facts);
  if (!left || isPile(left) || !left.arePassedOver) return undefined;
  const { count, waited, ...finding } = describeLeft(facts, left);
  return {
    ...finding,
    code: 'passed-over',
    message: `${count} been passed over for up to ${waited}, while newer ones were delivered.`,
  };
};

export const replayIgnored: Rule = (facts) => {
  const { state, settings, raised, at } = facts;
  const { overdueAfter, stoppedAfter } = settings.thresholds;
  const waiting = longWaiting(facts);
  const rows = waiting.filter((row) => isUntouchedReplay(facts, row));
  const [first] = rows;
  // A large replay takes a while, and the relay need not take its oldest rows first.
  if (
    !first ||
    raised.has('draining') ||
    (changeOver(state.trends.backlog)?.rows ?? 0) <= -settings.thresholds.trendRows
  )
    return undefined;
  const isPassedOver = hasGonePast(facts, first.dueAt);
  const isQuiet = at - (state.quietSince ?? at) >= stoppedAfter;
  // Where other rows wait too, the relay has more likely stopped.
  const standsAlone = rows.length === waiting.length || state.columns.job !== null;
  if (!isPassedOver && !(standsAlone && (isQuiet || at - first.dueAt >= overdueAfter))) return undefined;

  const kept = Math.min(...rows.map(({ attempts }) => attempts ?? 0));
  const reset = kept > 0 ? facts.changes.resetAttemptsInReplay() : undefined;
  const count = countOf(rows.length, 'replayed row has', 'replayed rows have');
  return {
    code: 'replay-ignored',
    severity: 'warning',
    message: `${rows.length >= watchedRows ? 'At least ' : ''}${count} not been picked up in ${span(at - first.dueAt)}.`,
    evidence: [
      isPassedOver
        ? 'The relay has taken newer rows meanwhile.'
        : 'No relay has been seen to take a newer row, and a replay assumes one that polls the table.',
      ...(reset
        ? [`The replay left their attempts at ${kept} or more, which may be past the relay's limit.`]
        : jobEvidence(facts)),
      "They have left the state that they were in, so the application's own way to retry them may no longer accept them.",
    ],
    rows: rows
      .slice(0, 5)
      .flatMap(({ id, dueAt }) =>
        id === null ? [] : [{ id, state: 'pending', note: `replayed ${span(at - dueAt)} ago` }],
      ),
    yaml:
      reset ??
      facts.changes.turnReplayOff('Nothing picks up a replayed row. Retry it through the application.'),
    nextStep: reset
      ? 'Have the replay reset the attempts, as shown. Then choose Retry now for these rows.'
      : 'If a relay polls the table, check that it runs, and that `replay` sets all that its query asks for. If none does, recall the replay from its page. Then give `replay.call` a function that enqueues the row, or turn replays off as shown.',
    link: { label: 'Open the operations', path: '/operations' },
  };
};
