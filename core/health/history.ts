import { and, between, eq, getTableColumns, gte, inArray, lt, or, type SQL, sql } from 'drizzle-orm';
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
import type { SourceOrGroup } from '@/core/sources/source';
import { healthHistory } from '@/db/schema/health';
import type { SourceId } from '@/db/schema/sources';
import { cadenceOf } from './cadence';
import type { Headline } from './figures';

export type HistoryPoint = { at: Date; lowerBound?: boolean } & Partial<Record<SeriesName, number | null>>;
type Row = typeof healthHistory.$inferInsert;

/** Each length of step, shortest first, with how long its rows are kept: the longest range that uses it. */
const keptFor = new Map(Object.values(historySpans).map(({ stepMs, spanMs }) => [stepMs, spanMs + stepMs]));

const startOfStep = (time: number, stepMs: number): number => Math.floor(time / stepMs) * stepMs;

/** Steps shorter than two readings would show gaps where there are none. */
function stepOf(context: Context, source: SourceOrGroup, wantedMs: number): number {
  const leastStepMs = Math.max(wantedMs, 2 * cadenceOf(context, source));
  return [...keptFor.keys()].find((step) => step >= leastStepMs) ?? wantedMs;
}

function startsOf(context: Context, spanMs: number, stepMs: number): number[] {
  const last = startOfStep(context.now().getTime(), stepMs);
  return Array.from({ length: spanMs / stepMs + 1 }, (_, index) => last - spanMs + index * stepMs);
}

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

const columns = Object.keys(getTableColumns(healthHistory));

function rowsOf(context: Context, source: SourceOrGroup, points: HistoryPoint[]): Row[] {
  const now = context.now().getTime();
  // No chart reads a step that is too short for it.
  const used = [...keptFor].filter(([stepMs]) => stepMs >= stepOf(context, source, 0));
  return used.flatMap(([stepMs, keptMs]) => {
    const steps = new Map<number, HistoryPoint[]>();
    for (const point of points.filter(({ at }) => at.getTime() >= now - keptMs)) {
      const start = startOfStep(point.at.getTime(), stepMs);
      steps.set(start, [...(steps.get(start) ?? []), point]);
    }
    return [...steps].map(([start, inStep]) => rollUp(source.id, stepMs, start, inStep));
  });
}

/** Folds readings, of now or of the past, into the history of each source, in one statement. */
export async function recordHistories(
  context: Context,
  histories: { source: SourceOrGroup; points: HistoryPoint[] }[],
): Promise<void> {
  const rows = histories.flatMap(({ source, points }) => rowsOf(context, source, points));
  if (rows.length === 0) return;
  // One parameter, since building a statement with thousands takes longer than running it.
  const json = JSON.stringify(rows.map((row) => columns.map((name) => row[name as keyof Row] ?? null)));
  const values = Object.values(getTableColumns(healthHistory)).map((column, index) =>
    sql.raw(`(_row ->> ${index})::${column.getSQLType()}`),
  );
  await context.store
    .insert(healthHistory)
    .select(sql`select ${sql.join(values, sql`, `)} from jsonb_array_elements(${json}::text::jsonb) _row`)
    .onConflictDoUpdate({
      target: [healthHistory.sourceId, healthHistory.stepSeconds, healthHistory.at],
      set: merged,
    });
}

export function recordHistory(context: Context, name: string, points: HistoryPoint[]): Promise<void> {
  return recordHistories(context, [{ source: requireSourceOrGroup(context, name), points }]);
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

export function readHistory(
  context: Context,
  name: string,
  span: { spanMs: number; stepMs: number },
): Promise<History> {
  const source = requireSourceOrGroup(context, name);
  const stepMs = stepOf(context, source, span.stepMs);
  return readSteps(context, source, stepMs, startsOf(context, span.spanMs, stepMs));
}

/** In the shortest steps that are still kept for the start of the range. */
export function readHistoryBetween(
  context: Context,
  source: SourceOrGroup,
  from: Date,
  to: Date,
): Promise<History> {
  const ageMs = context.now().getTime() - from.getTime();
  const kept = [...keptFor].find(([, keptMs]) => keptMs >= ageMs)?.[0] ?? Math.max(...keptFor.keys());
  const stepMs = stepOf(context, source, kept);
  const first = startOfStep(from.getTime(), stepMs);
  const length = (startOfStep(to.getTime(), stepMs) - first) / stepMs + 1;
  return readSteps(
    context,
    source,
    stepMs,
    Array.from({ length }, (_, index) => first + index * stepMs),
  );
}

async function readSteps(
  context: Context,
  source: SourceOrGroup,
  stepMs: number,
  starts: number[],
): Promise<History> {
  const rows = await context.store
    .select()
    .from(healthHistory)
    .where(
      and(
        eq(healthHistory.sourceId, source.id),
        eq(healthHistory.stepSeconds, stepMs / second),
        between(healthHistory.at, new Date(starts[0] ?? 0), new Date(starts.at(-1) ?? 0)),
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

/** The last half hour of each of these sources, which have one cadence, in one statement. */
export async function readAllSparklines(
  context: Context,
  all: { source: SourceOrGroup; isWal: boolean }[],
): Promise<(source: SourceOrGroup) => Health['sparklines']> {
  const { sourceId, stepSeconds, at, backlog, slotLagBytes, oldestAgeSeconds, dead } = healthHistory;
  const stepMs = all[0] ? stepOf(context, all[0].source, minute) : minute;
  const starts = startsOf(context, 30 * minute, stepMs);
  const ids = all.map(({ source }) => source.id);
  const steps = sql<(number | null)[][]>`json_agg(json_build_array(
    date_part('epoch', ${at}), ${backlog}, ${slotLagBytes}, ${oldestAgeSeconds}, ${dead}))`;
  const rows = await context.store
    .select({ sourceId, steps })
    .from(healthHistory)
    .where(and(inArray(sourceId, ids), eq(stepSeconds, stepMs / second), gte(at, new Date(starts[0] ?? 0))))
    .groupBy(sourceId);
  const stepsById = new Map(rows.map((row) => [row.sourceId, row.steps]));
  const inLog = new Set(all.flatMap(({ source, isWal }) => (isWal ? [source.id] : [])));
  return ({ id }) => {
    const byStart = new Map(stepsById.get(id)?.map((step) => [step[0], step]));
    const series = (index: number): (number | null)[] =>
      starts.map((start) => byStart.get(start / second)?.[index] ?? null);
    return {
      backlog: series(inLog.has(id) ? 2 : 1),
      oldestAgeSeconds: series(3).map((seconds) => seconds && Math.round(seconds)),
      dead: series(4),
    };
  };
}

export async function readSparklines(
  context: Context,
  name: string,
  isWal: boolean,
): Promise<Health['sparklines']> {
  const source = requireSourceOrGroup(context, name);
  return (await readAllSparklines(context, [{ source, isWal }]))(source);
}
