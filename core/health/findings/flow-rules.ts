import { second } from '@/contract/duration';
import type { Finding } from '@/contract/health';
import { formatCount } from '@/contract/quantities';
import { countOf } from '@/contract/wording';
import { answered } from '@/core/health/sampler/state';
import { changeOver, steadyChange } from '@/core/health/sampler/trends';
import { examinedRows } from '@/outbox/health-answers';
import { type Facts, flowEvidence, messagesLink, type Rule, span } from './facts';
import { takeableWaitMs } from './left-rows';
import { isUntouchedReplay, jobEvidence, longWaiting } from './replayed-rows';

const dueAgeMs = ({ headline }: Facts): number => (headline.dueAgeSeconds.value ?? 0) * second;

function oldestDueRows({ state, at }: Facts): Finding['rows'] {
  return state.due
    .slice(0, 5)
    .flatMap(({ id, dueAt }) =>
      id === null ? [] : [{ id, state: 'pending', note: `due for ${span(at - dueAt)}` }],
    );
}

/** Rows that wait behind a failed row of their aggregate say nothing about the relay. */
function unblockedWaitMs({ state }: Facts, at: number): number {
  const aggregates = answered(state, 'aggregates');
  if (!aggregates || aggregates.answer.count === 0) return Infinity;
  const { freeWaitSeconds, examined } = aggregates.answer;
  if (freeWaitSeconds === null) return examined < examinedRows ? 0 : Infinity;
  return freeWaitSeconds * second + at - aggregates.at;
}

/** The longest wait of a row that a working relay would have taken. */
export function freeWaitMs(facts: Facts, at: number): number {
  const waitMs = at - (facts.state.due[0]?.dueAt ?? at);
  return Math.min(waitMs, unblockedWaitMs(facts, at), takeableWaitMs(facts, at));
}

/** What else could leave due rows unmoved, and so what to do. */
function explainStop(facts: Facts): { cause: string; evidence: string[]; nextStep: string } {
  const { state, settings, raised } = facts;
  const onlyReplayed = longWaiting(facts).every((row) => isUntouchedReplay(facts, row));
  if (onlyReplayed || state.columns.job !== null)
    return {
      cause: ', or nothing polls the table',
      evidence: [
        ...(onlyReplayed ? ['Only rows that the console replayed have waited this long.'] : []),
        ...jobEvidence(facts),
      ],
      nextStep:
        'Find out what sends these rows. If a relay polls the table, see why it takes none. If a job sends each row, a row without a job waits for ever: have the application enqueue one.',
    };
  if (settings.columns.attempts && !raised.has('poison-row'))
    return {
      cause: '',
      evidence: [],
      nextStep:
        'Start the relay, or read its log to learn why it takes no rows. The rows are safe, and need no replay.',
    };
  return {
    cause: ', or is stuck on a poison row',
    evidence: settings.columns.attempts
      ? []
      : ['The table records no attempts, so the two look alike from here.'],
    nextStep:
      "Read the relay's log. If it is not running, start it. If it fails again and again on one of the oldest rows, discard that row.",
  };
}

export const relayStopped: Rule = (facts) => {
  const { state, settings, headline } = facts;
  const ages = answered(state, 'ages');
  if (!ages || headline.wal || state.due.length === 0) return undefined;
  const quietMs = ages.at - (state.quietSince ?? ages.at);
  const waitMs = freeWaitMs(facts, ages.at);
  if (Math.min(quietMs, waitMs) < settings.thresholds.stoppedAfter) return undefined;
  const { cause, evidence, nextStep } = explainStop(facts);
  return {
    code: 'relay-stopped',
    severity: 'critical',
    message: `The relay has stopped${cause}: rows have been due for ${span(waitMs)} and none is moving.`,
    evidence: [
      `No row has been seen to be delivered, claimed or retried for at least ${span(quietMs)}.`,
      ...evidence,
    ],
    rows: oldestDueRows(facts),
    nextStep,
    link: messagesLink(facts, 'pending', 'Open the pending rows'),
  };
};

export const draining: Rule = (facts) => {
  const { state, settings, headline, raised } = facts;
  const { behindAfter, trendRows } = settings.thresholds;
  const backlog = headline.backlog.value;
  if (!backlog || dueAgeMs(facts) < behindAfter || raised.has('relay-stopped')) return undefined;
  // The trend is taken from the backlog's peak, so that the climb before it does not hide a recovery.
  const points = state.trends.backlog;
  const peak = Math.max(...points.map(({ value }) => value));
  const change = steadyChange(
    points.slice(
      Math.max(
        points.findLastIndex(({ value }) => value === peak),
        0,
      ),
    ),
  );
  if (!change || -change.rows < trendRows || change.seconds * second < settings.sampling.window / 3)
    return undefined;
  // A backlog that shrinks because its rows die is not being delivered.
  if ((changeOver(state.trends.dead)?.rows ?? 0) >= -change.rows / 2) return undefined;
  const perSecond = -change.rows / change.seconds;
  return {
    code: 'draining',
    severity: 'notice',
    message: `The backlog of ${countOf(backlog, 'row')} is draining, and will be empty in about ${span((backlog / perSecond) * second)}.`,
    evidence: [
      `It fell by ${countOf(-change.rows, 'row')} in ${span(change.seconds * second)}: ${formatCount(perSecond)} a second.`,
      ...flowEvidence(facts),
    ],
    nextStep: 'Wait. If that is too long, add relay workers.',
  };
};

export const fallingBehind: Rule = (facts) => {
  const { state, settings, headline, raised } = facts;
  const { behindAfter, trendRows } = settings.thresholds;
  if (headline.backlog.value === null || dueAgeMs(facts) < behindAfter) return undefined;
  if (raised.has('relay-stopped') || raised.has('draining')) return undefined;
  const change = steadyChange(state.trends.backlog);
  if (!change || change.rows < trendRows || change.seconds * second < settings.sampling.window)
    return undefined;
  // With no sign of the relay during the climb, it is too early to say whether it is slow or has stopped.
  if ((state.quietSince ?? 0) <= (state.trends.backlog.at(-1)?.at ?? 0) - (change.seconds * second) / 2)
    return undefined;
  return {
    code: 'falling-behind',
    severity: 'warning',
    message: `The relay is falling behind: the backlog grows by ${formatCount(change.rows / change.seconds)} rows a second.`,
    evidence: [
      ...flowEvidence(facts),
      `The backlog rose by ${countOf(change.rows, 'row')} in ${span(change.seconds * second)}, and the oldest has been due for ${span(dueAgeMs(facts))}.`,
    ],
    nextStep:
      'If more rows come in than usual, add relay workers or find the writer. If fewer go out, look at the broker.',
  };
};

/** For what the other rules miss: a row that waits this long is not healthy, whatever the relay seems to do. */
export const overdue: Rule = (facts) => {
  const explained = [
    'relay-stopped',
    'falling-behind',
    'draining',
    'blocked-aggregate',
    'stuck-in-flight',
    'lock-blocked',
  ];
  if (facts.headline.dueAgeSeconds.value === null || explained.some((code) => facts.raised.has(code)))
    return undefined;
  if (dueAgeMs(facts) < Math.max(facts.settings.thresholds.overdueAfter, 1)) return undefined;
  return {
    code: 'overdue',
    severity: 'warning',
    message: `A row has been due for ${span(dueAgeMs(facts))} and is not yet delivered.`,
    evidence: flowEvidence(facts),
    rows: oldestDueRows(facts),
    nextStep: 'Check that the relay is running, and whether it passes over the oldest rows.',
    link: messagesLink(facts, 'pending', 'Open the pending rows'),
  };
};
