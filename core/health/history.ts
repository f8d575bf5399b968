import { and, eq, gte, lt, or, type SQL, sql } from 'drizzle-orm';
import { minute, second } from '@/contract/duration';
import {
  type Health,
  type HealthDetail,
  type History,
  historySpans,
  meanSeries,
  peakSeries,
  type SeriesName,
  seriesNames,
} from '@/contract/health';
import type { Context } from '@/core/context';
import { requireSourceOrGroup } from '@/core/sources/groups';
import { healthHistory } from '@/db/schema/health';
import type { SourceId } from '@/db/schema/sources';
import type { Headline } from './figures';

export type HistoryPoint = { at: Date; lowerBound?: boolean } & Partial<Record<SeriesName, number | null>>;
type Row = typeof healthHistory.$inferInsert;

/** Each length of step, shortest first, with how long its rows are kept: the longest range that uses it. */
const keptFor = new Map(Object.values(historySpans).map(({ stepMs, spanMs }) => [stepMs, spanMs + stepMs]));

const startOfStep = (time: number, stepMs: number): number => Math.floor(time / stepMs) * stepMs;

function rollUp(sourceId: SourceId, stepMs: number, start: number, points: HistoryPoint[]): Row {
  const valuesOf = (name: SeriesName): number[] => points.flatMap((point) => point[name] ?? []);
  const row: Row = {
    sourceId,
    stepSeconds: stepMs / second,
    at: new Date(start),
    readings: points.length,
    lowerBound: points.some(({ lowerBound }) => lowerBound),
  };
  for (const name of seriesNames) {
    const values = valuesOf(name);
    if (values.length === 0) continue;
    const isPeak = peakSeries.some((peak) => peak === name);
    row[name] = isPeak ? Math.max(...values) : values.reduce((sum, value) => sum + value) / values.length;
  }
  return row;
}

const added = (name: keyof Row): SQL =>
  sql`excluded.${sql.identifier(name.replace(/[A-Z]/g, '_$&').toLowerCase())}`;

function mean(name: SeriesName): SQL {
  const [kept, weight] = [healthHistory[name], healthHistory.readings];
  return sql`coalesce((${kept} * ${weight} + ${added(name)} * excluded.readings) / (${weight} + excluded.readings), ${kept}, ${added(name)})`;
}

const merged = {
  readings: sql`${healthHistory.readings} + excluded.readings`,
  lowerBound: sql`${healthHistory.lowerBound} or ${added('lowerBound')}`,
  ...Object.fromEntries(
    peakSeries.map((name) => [name, sql`greatest(${healthHistory[name]}, ${added(name)})`]),
  ),
  ...Object.fromEntries(meanSeries.map((name) => [name, mean(name)])),
};

export function pointOf(headline: Headline, detail: HealthDetail, at: Date): HistoryPoint {
  const { backlog, dead, oldestAgeSeconds, dueAgeSeconds, wal } = headline;
  const figures = Object.entries({
    ...detail.figures,
    ...{ backlog, dead, oldestAgeSeconds, dueAgeSeconds },
    ...(wal && { slotLagBytes: wal.lagBytes }),
  });
  return {
    ...Object.fromEntries(figures.map(([name, { value }]) => [name, value])),
    at,
    lowerBound: [backlog, dead].some(({ quality }) => quality === 'atLeast'),
  };
}

/** Folds readings, of now or of the past, into a source's history. */
export async function recordHistory(context: Context, source: string, points: HistoryPoint[]): Promise<void> {
  const now = context.now().getTime();
  const rows = [...keptFor].flatMap(([stepMs, keptMs]) => {
    const steps = new Map<number, HistoryPoint[]>();
    for (const point of points.filter(({ at }) => at.getTime() >= now - keptMs)) {
      const start = startOfStep(point.at.getTime(), stepMs);
      steps.set(start, [...(steps.get(start) ?? []), point]);
    }
    return [...steps].map(([start, inStep]) =>
      rollUp(requireSourceOrGroup(context, source).id, stepMs, start, inStep),
    );
  });
  if (rows.length === 0) return;
  await context.store
    .insert(healthHistory)
    .values(rows)
    .onConflictDoUpdate({
      target: [healthHistory.sourceId, healthHistory.stepSeconds, healthHistory.at],
      set: merged,
    });
}

/** Keeps the store bounded, for sources that have left the config too. */
export async function pruneHistory({ store, now }: Context): Promise<void> {
  const expired = [...keptFor].map(([stepMs, keptMs]) =>
    and(
      eq(healthHistory.stepSeconds, stepMs / second),
      lt(healthHistory.at, new Date(now().getTime() - keptMs)),
    ),
  );
  await store.delete(healthHistory).where(or(...expired));
}

export async function readHistory(
  context: Context,
  source: string,
  span: { spanMs: number; stepMs: number },
): Promise<History> {
  const { id, settings } = requireSourceOrGroup(context, source);
  // Steps shorter than two readings would show gaps where there are none.
  const leastStepMs = Math.max(span.stepMs, 2 * settings.sampling.interval);
  const stepMs = [...keptFor.keys()].find((step) => step >= leastStepMs) ?? span.stepMs;
  const last = startOfStep(context.now().getTime(), stepMs);
  const starts = Array.from(
    { length: span.spanMs / stepMs + 1 },
    (_, index) => last - span.spanMs + index * stepMs,
  );
  const rows = await context.store
    .select()
    .from(healthHistory)
    .where(
      and(
        eq(healthHistory.sourceId, id),
        eq(healthHistory.stepSeconds, stepMs / second),
        gte(healthHistory.at, new Date(last - span.spanMs)),
      ),
    );
  const byStart = new Map(rows.map((row) => [row.at.getTime(), row]));
  const series = seriesNames.map((name) => [name, starts.map((start) => byStart.get(start)?.[name] ?? null)]);
  return {
    stepSeconds: stepMs / second,
    times: starts.map((start) => start / second),
    series: Object.fromEntries(series) as History['series'],
    hasLowerBounds: rows.some(({ lowerBound }) => lowerBound),
  };
}

export async function readSparklines(
  context: Context,
  name: string,
  isWal: boolean,
): Promise<Health['sparklines']> {
  const { series } = await readHistory(context, name, { spanMs: 30 * minute, stepMs: minute });
  return {
    backlog: isWal ? series.slotLagBytes : series.backlog,
    oldestAgeSeconds: series.oldestAgeSeconds.map((seconds) => seconds && Math.round(seconds)),
    dead: series.dead,
  };
}
