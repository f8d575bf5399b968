import type { PastAlert } from '@/contract/api/alerts';
import type { PastFinding, Span } from '@/contract/api/post-mortem';
import { second } from '@/contract/duration';
import { type Figure, unknownFigure } from '@/contract/figure';
import type { Health, History } from '@/contract/health';
import type { OperationSummary } from '@/contract/operation';
import { formatCount, formatSeconds } from '@/contract/quantities';
import { countOf } from '@/contract/wording';

const unknown = (note: string): Span => ({ value: null, quality: 'unknown', note });
const secondsBetween = (from: string, to: string): number =>
  Math.max(Math.round((Date.parse(to) - Date.parse(from)) / second), 0);
const timeOf = (seconds = 0): string => new Date(seconds * second).toISOString();

function indexOfHighest(values: (number | null)[]): number {
  return values.indexOf(Math.max(...values.filter((value) => value !== null)));
}

export function peakOf({ series, times, hasLowerBounds }: History, name: 'backlog' | 'dead'): Figure {
  const index = indexOfHighest(series[name]);
  if (index === -1) return unknownFigure('There are no readings in this range.');
  return {
    value: series[name][index] ?? null,
    quality: hasLowerBounds ? 'atLeast' : 'exact',
    at: timeOf(times[index]),
  };
}

/** From the beginning of the first trouble that was seen in the range, to the first alert. */
export function timeToDetect(findings: PastFinding[], alerts: PastAlert[], from: string): Span {
  const trouble = findings.find(({ severity, firstSeenAt }) => severity !== 'notice' && firstSeenAt >= from);
  const alert = alerts.find(({ firedAt }) => firedAt >= from);
  if (!alert && !trouble) return unknown('No trouble began in this range.');
  const [beganAt = from] = [trouble?.beganAt, alert?.since].filter((time) => time !== undefined).sort();
  const [seenAt, note] = alert
    ? [
        alert.firedAt,
        `Until the alert ${alert.rule} fired${alert.wasSilenced ? ', which was silenced' : ''}.`,
      ]
    : [trouble?.firstSeenAt ?? from, `Until the finding ${trouble?.code}. No alert fired.`];
  return { value: secondsBetween(beganAt, seenAt), quality: 'estimate', note };
}

/** When it had all its approvals, or someone broke glass. */
export function approvedAtOf({
  approvals,
  approvalsNeeded,
  brokenGlass,
}: OperationSummary): string | undefined {
  return brokenGlass?.at ?? (approvalsNeeded > 0 ? approvals[approvalsNeeded - 1]?.at : undefined);
}

/** The longest wait of a request. */
export function timeToApprove(operations: OperationSummary[], now: string): Span {
  const waits = operations.flatMap((operation) => {
    const isWaiting = operation.status === 'awaitingApproval';
    const end = isWaiting ? now : approvedAtOf(operation);
    return end && operation.submittedAt
      ? [{ seconds: secondsBetween(operation.submittedAt, end), isWaiting, operation }]
      : [];
  });
  const [longest] = waits.sort((a, b) => b.seconds - a.seconds);
  if (!longest) return unknown('No request was approved in this range.');
  const ending = longest.isWaiting
    ? ', which still waits'
    : longest.operation.brokenGlass
      ? ', which ended in broken glass'
      : '';
  const which =
    waits.length === 1 ? 'The only request' : `The longest wait of ${countOf(waits.length, 'request')}`;
  return {
    value: longest.seconds,
    quality: waits.some(({ isWaiting }) => isWaiting) ? 'atLeast' : 'exact',
    note: `${which}${ending}.`,
  };
}

/** Of the rise. A busy table is never quite back at its lowest. */
const drainedShare = 0.05;

/** A step keeps only its highest value, so a drain within the last step shows only in the latest reading. */
export function withLatestReading(
  history: History,
  { sampledAt, stale, backlog, dead }: Health,
  to: Date,
): History {
  const at = Date.parse(sampledAt ?? '') / second;
  const isLast = at >= (history.times.at(-1) ?? Infinity) && at <= to.getTime() / second;
  if (!isLast || stale || backlog.quality !== 'exact' || dead.quality === 'atLeast') return history;
  const { series, times } = history;
  return {
    ...history,
    times: [...times, Math.round(at)],
    series: { ...series, backlog: [...series.backlog, backlog.value], dead: [...series.dead, dead.value] },
  };
}

/** From the peak of the backlog and the dead rows together, until they are back near their lowest before it. */
export function timeToDrain({ series, times, stepSeconds }: History): Span {
  const hasDead = series.dead.some((value) => value !== null);
  // A step without a reading shows nothing, so it cannot show that the rows are gone.
  const undelivered = series.backlog.map((backlog, index) => {
    const dead = hasDead ? (series.dead[index] ?? null) : 0;
    return backlog === null || dead === null ? null : backlog + dead;
  });
  const first = indexOfHighest(undelivered);
  const peak = undelivered[first];
  if (typeof peak !== 'number') return unknown('There are no readings in this range.');
  const earlier = undelivered.slice(0, first).filter((value) => value !== null);
  const before = earlier.length > 0 ? Math.min(...earlier) : 0;
  if (peak === before) return unknown('No rows piled up in this range.');

  const level = Math.floor(before + (peak - before) * drainedShare);
  const last = undelivered.findIndex((value, index) => index > first && value !== null && value <= level);
  if (last === -1) {
    const left = undelivered.findLast((value) => value !== null) ?? peak;
    return unknown(
      `No reading in this range shows it drained. At the end, up to ${countOf(left, 'row was', 'rows were')} waiting or dead.`,
    );
  }
  return {
    value: (times[last] ?? 0) - (times[first] ?? 0),
    quality: 'estimate',
    note: `From ${formatCount(peak)} rows waiting or dead down to ${formatCount(undelivered[last] ?? 0)}, in steps of ${formatSeconds(stepSeconds)}.`,
  };
}
