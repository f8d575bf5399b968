import type { SourceSettings } from '@/contract/config/source';
import { second } from '@/contract/duration';
import { type Figure, unknownFigure } from '@/contract/figure';
import type { Health, HealthDetail } from '@/contract/health';
import { formatCount, formatSeconds } from '@/contract/quantities';
import { maskerFor } from '@/core/masking/masker';
import { ageBounds, type Answers, type ProbeName, longestAgeSeconds } from '@/outbox/health-answers';
import { whyNotMapped, type Requirement } from './requirements';
import { answered, type SamplerState, type Point } from './sampler/state';
import { backlogOf } from './sampler/track-changes';
import { changeOver } from './sampler/trends';

export type Headline = Pick<Health, 'backlog' | 'dead' | 'oldestAgeSeconds' | 'dueAgeSeconds' | 'wal'>;

export interface Known {
  state: SamplerState;
  settings: SourceSettings;
}

const iso = (at: number): string => new Date(at).toISOString();

/** `pick` returns the value, or the reason why there is none. */
function figureOf<Name extends ProbeName>(
  { state, settings }: Known,
  name: Name,
  needs: Requirement[],
  pick: (answer: Answers[Name], at: number) => number | string,
): Figure {
  const notMapped = whyNotMapped(settings, needs);
  const reading = answered(state, name);
  if (notMapped || !reading) {
    const last = state.readings[name];
    const reason = last && 'reason' in last ? last.reason : 'It has not been read yet.';
    return unknownFigure(notMapped ?? (state.failure ? 'The source cannot be read.' : reason));
  }
  const value = pick(reading.answer, reading.at);
  const at = iso(reading.at);
  if (typeof value === 'string') return { ...unknownFigure(value), at };
  if (!reading.partial) return { value, quality: 'exact', at };
  const reason = `Reading every row takes too long, so only ${formatCount(settings.sampling.boundedRows)} were read.`;
  return { value, quality: 'atLeast', at, reason };
}

function asAge(figure: Figure): Figure {
  if (figure.value === null) return figure;
  if (figure.value < longestAgeSeconds) return { ...figure, value: Math.round(figure.value * 1000) / 1000 };
  return { ...figure, quality: 'atLeast', reason: 'A row is dated more than a century ago.' };
}

const noTimes = 'None of these rows has a creation time.';

function oldestAge(known: Known): Figure {
  const empty = answered(known.state, 'ages')?.answer.hasBacklog === false;
  return asAge(
    figureOf(known, 'ages', empty ? [] : ['pending', 'createdAt'], ({ oldestSeconds }) =>
      empty ? 0 : (oldestSeconds ?? noTimes),
    ),
  );
}

function dueAge(known: Known): Figure {
  const rows = [...known.state.due, ...known.state.claimed];
  const figure = figureOf(known, 'ages', ['pending'], (_, at) =>
    Math.max(0, ...rows.map(({ dueAt }) => (at - dueAt) / second)),
  );
  if (figure.value === null || rows.every(({ waitSeconds }) => waitSeconds !== null)) return asAge(figure);
  return {
    ...figure,
    quality: 'atLeast',
    reason: 'Rows with no time count from when the console first saw them.',
  };
}

function walOf(known: Known): Health['wal'] {
  const { reads, slot } = known.settings.relay;
  if (reads !== 'wal') return null;
  const lagBytes = figureOf(known, 'activity', [], ({ slots }) => {
    if (slots.length === 0)
      return slot ? `There is no replication slot ${slot}.` : 'The database has no logical replication slot.';
    const lags = slots.flatMap(({ lagBytes }) => lagBytes ?? []);
    return lags.length < slots.length
      ? 'The server has removed log that the slot still needed.'
      : Math.max(...lags);
  });
  const slots = answered(known.state, 'activity')?.answer.slots ?? [];
  return { lagBytes, slots: slots.map(({ position, ...rest }) => rest) };
}

export function headlineOf(known: Known): Headline {
  const wal = walOf(known);
  return {
    backlog: wal
      ? unknownFigure("The relay reads the log, so its backlog is its slot's lag and not a count of rows.")
      : figureOf(known, 'backlog', ['pending'], backlogOf),
    dead: figureOf(known, 'dead', ['dead'], ({ count }) => count),
    oldestAgeSeconds: oldestAge(known),
    dueAgeSeconds: dueAge(known),
    wal,
  };
}

/** Counted from the rows if they have the times for it, and otherwise worked out from the server's statistics. */
function rate(known: Known, name: 'arrivals' | 'deliveries', needs: Requirement[], totals: Point[]): Figure {
  const counted = figureOf(
    known,
    name,
    needs,
    ({ count }) => count / (known.settings.sampling.window / second),
  );
  const change = changeOver(totals);
  if (counted.value !== null || !change || known.state.failure) return counted;
  const value = Math.max(change.rows / change.seconds, 0);
  return {
    value,
    quality: 'estimate',
    at: iso(totals.at(-1)?.at ?? 0),
    reason: "From the server's count of inserts.",
  };
}

function asEstimate(figure: Figure, reason: string): Figure {
  return figure.value === null ? figure : { ...figure, quality: 'estimate', reason };
}

function latency(known: Known, index: number): Figure {
  const idle = `Nothing was delivered in the last ${formatSeconds(known.settings.sampling.window / second)}.`;
  const figure = figureOf(known, 'deliveries', ['sent', 'finishedAt', 'createdAt'], ({ count, latencies }) =>
    count === 0 ? idle : (latencies?.[index] ?? noTimes),
  );
  return figure.quality === 'atLeast' ? asEstimate(figure, 'From the newest rows alone.') : asAge(figure);
}

function ageLabel(bar: number): string {
  const [from, to] = [ageBounds[bar - 1], ageBounds[bar]].map((bound) => bound && formatSeconds(bound));
  return !from ? `Under ${to}` : !to ? `Over ${from}` : `${from} to ${to}`;
}

function breakdownOf(known: Known): Pick<HealthDetail, 'backlogByType' | 'backlogByAge'> {
  const { types = [], ages = [] } = answered(known.state, 'breakdown')?.answer ?? {};
  const [byType, byAge] = (['type', 'createdAt'] as const).map((column) =>
    figureOf(known, 'breakdown', ['pending', column], ({ total }) => total),
  ) as [Figure, Figure];
  const countIn = (bar: number | null): number => ages.find((age) => age.bar === bar)?.count ?? 0;
  const bars = [...ageBounds.keys(), ageBounds.length].map((bar) => ({
    label: ageLabel(bar),
    count: countIn(bar),
  }));
  if (countIn(null) > 0) bars.push({ label: 'No time', count: countIn(null) });
  return {
    backlogByType: {
      total: byType,
      items: byType.value
        ? types.map(({ type, count }) => ({ type: maskerFor(known.settings).field('type', type), count }))
        : [],
    },
    backlogByAge: { total: byAge, items: byAge.value ? bars : [] },
  };
}

export function detailOf(known: Known): HealthDetail {
  const { state } = known;
  const noDeadRows = answered(state, 'dead')?.answer.count === 0;
  const retriesPerSecond = figureOf(
    known,
    'retries',
    ['pending', 'attempts'],
    () => state.retriesPerSecond ?? 'It takes two readings of rows that have a key.',
  );
  const size = figureOf(known, 'storage', [], ({ bytes }) => bytes ?? 'A view has no size of its own.');
  return {
    figures: {
      pending: figureOf(known, 'backlog', ['pending'], ({ pending }) => pending),
      inFlight: figureOf(known, 'backlog', ['pending', 'inFlight'], ({ inFlight }) => inFlight ?? 0),
      scheduled: figureOf(known, 'backlog', ['pending', 'dueAt'], ({ scheduled }) => scheduled ?? 0),
      retrying: figureOf(known, 'retries', ['pending', 'attempts'], ({ count }) => count),
      oldestDeadSeconds: asAge(
        figureOf(
          known,
          'oldestDead',
          ['dead', 'createdAt'],
          ({ seconds }) => seconds ?? (noDeadRows ? 0 : 'No dead row with a creation time was seen.'),
        ),
      ),
      inPerSecond: rate(known, 'arrivals', ['sent', 'createdAt'], state.trends.inserted),
      outPerSecond: rate(known, 'deliveries', ['sent', 'finishedAt'], state.trends.departed),
      retriesPerSecond: asEstimate(retriesPerSecond, 'From a sample of the retrying rows.'),
      latencyP50Seconds: latency(known, 0),
      latencyP95Seconds: latency(known, 1),
      latencyP99Seconds: latency(known, 2),
      tableBytes: size,
    },
    ...breakdownOf(known),
    unindexed: state.unindexed,
  };
}
