import { second } from '@/contract/duration';
import { formatCount } from '@/contract/quantities';
import { countOf } from '@/contract/wording';
import { answered } from '@/core/health/sampler/state';
import { changeOver } from '@/core/health/sampler/trends';
import { maskerFor } from '@/core/masking/masker';
import { watchedRows, examinedRows } from '@/outbox/health-answers';
import { messagesLink, type Rule, span } from './facts';

export const retryStorm: Rule = (facts) => {
  const { state, settings, headline, figures } = facts;
  const retries = answered(state, 'retries')?.answer;
  if (!retries) return undefined;
  // Retrying rows may have been counted before the backlog was, and cannot outnumber it.
  const retrying = Math.min(retries.count, figures.pending.value ?? Infinity);
  // A busy outbox always has a few rows in backoff, so they are weighed against a minute of deliveries.
  const others =
    figures.outPerSecond.value === null
      ? (headline.backlog.value ?? retrying) - retrying
      : figures.outPerSecond.value * 60;
  const { retryingRows, retryingShare } = settings.thresholds;
  if (retrying < retryingRows || retrying / (retrying + Math.max(others, 0)) < retryingShare)
    return undefined;
  const perSecond = figures.retriesPerSecond.value;
  return {
    code: 'retry-storm',
    severity: 'warning',
    message: `Deliveries are failing: ${countOf(retrying, 'row has', 'rows have')} failed and will be tried again.`,
    evidence: [
      `The most attempts on one row is ${retries.mostAttempts}.`,
      ...(perSecond ? [`About ${formatCount(perSecond)} retries are made each second.`] : []),
    ],
    nextStep:
      'See what they fail with, and mend that before they run out of attempts. It is often the broker.',
    link: messagesLink(facts, 'retrying', 'See their causes'),
  };
};

export const deadGrowing: Rule = (facts) => {
  const { state, settings, headline } = facts;
  const points = state.trends.dead;
  // Growth is taken from the lowest count, so that a recent replay does not hide rows that have died since.
  const lowest = Math.min(...points.map(({ value }) => value));
  const change = changeOver(
    points.slice(
      Math.max(
        points.findIndex(({ value }) => value === lowest),
        0,
      ),
    ),
  );
  if (headline.dead.value === null || !change || change.rows < settings.thresholds.newDeadRows)
    return undefined;
  return {
    code: 'dead-growing',
    severity: 'warning',
    message: `Rows are dying: ${formatCount(change.rows)} more in the last ${span(change.seconds * second)}.`,
    evidence: [`The relay has given up on ${countOf(headline.dead.value, 'row')} in all.`],
    nextStep:
      'Find the cause that is growing, and mend it. Replay its rows only then, or they will die again.',
    link: messagesLink(facts, 'dead', 'See their causes'),
  };
};

export const stuckInFlight: Rule = (facts) => {
  const { state, settings } = facts;
  const ages = answered(state, 'ages');
  if (!ages) return undefined;
  const { lapsedCount, lapsed } = ages.answer;
  const hasLeases = lapsedCount !== null;
  const stuck = hasLeases
    ? lapsed.map(({ id, lapsedSeconds }) => ({
        id,
        note: `lease lapsed ${span(lapsedSeconds * second)} ago`,
      }))
    : state.claimed
        .filter(({ seenAt }) => ages.at > seenAt && ages.at - seenAt >= settings.thresholds.claimTimeout)
        .map(({ id, seenAt }) => ({ id, note: `claimed for at least ${span(ages.at - seenAt)}` }));
  if (stuck.length === 0) return undefined;
  const count = countOf(lapsedCount ?? stuck.length, 'row is', 'rows are');
  const ids = stuck.flatMap(({ id }) => id ?? []);
  return {
    code: 'stuck-in-flight',
    severity: 'warning',
    message: `${!hasLeases && stuck.length >= watchedRows ? 'At least ' : ''}${count} stuck in flight.`,
    evidence: [
      hasLeases
        ? 'The lease has lapsed, and no relay has taken over.'
        : `The claim has not changed for over ${span(settings.thresholds.claimTimeout)}.`,
    ],
    rows: stuck.slice(0, 5).flatMap(({ id, note }) => (id === null ? [] : [{ id, state: 'inFlight', note }])),
    nextStep:
      'Make sure that the worker which claimed them is gone. Then release them, and one that it had published is delivered twice; or give them up, and none is sent again.',
    repairs:
      ids.length > 0
        ? (['replay', 'discard'] as const).map((kind) => ({ kind, select: { state: 'inFlight', ids } }))
        : undefined,
    link: messagesLink(facts, 'inFlight', 'Open the rows in flight'),
  };
};

export const blockedAggregate: Rule = (facts) => {
  const { state, settings, headline } = facts;
  const reading = answered(state, 'aggregates');
  const [first] = reading?.answer.longest ?? [];
  if (!reading || !first) return undefined;
  const { count, waiting, examined, freeWaitSeconds, longest } = reading.answer;
  const { blockedAfter } = settings.thresholds;
  const waitMs = Math.min(first.waitSeconds, headline.dueAgeSeconds.value ?? 0) * second;
  // In a plain queue some rows follow a failed one by chance. Blocked ones are those that the relay has passed over.
  const passedOver = (first.waitSeconds - (freeWaitSeconds ?? 0)) * second >= blockedAfter / 2;
  if (waitMs < blockedAfter || !passedOver) return undefined;
  const masker = maskerFor(settings);
  return {
    code: 'blocked-aggregate',
    severity: 'warning',
    message: `${examined < examinedRows ? '' : 'At least '}${countOf(waiting, 'row waits', 'rows wait')} behind a failed row, in ${countOf(count, 'aggregate')}.`,
    evidence: [
      `The relay has passed over them for ${span(waitMs)}, as one does that keeps each aggregate in order.`,
    ],
    rows: longest.flatMap(({ holderId, holderState, aggregate, waiting }) =>
      holderId === null
        ? []
        : [
            {
              id: holderId,
              state: holderState,
              note: `is ${holderState}, and holds up ${countOf(waiting, 'row')} of ${masker.field('aggregate', aggregate)}`,
            },
          ],
    ),
    nextStep:
      'Replay the row that holds the others up once its cause is mended, or discard it to let them go.',
  };
};
