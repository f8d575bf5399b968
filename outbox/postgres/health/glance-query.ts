import { type SQL, sql } from 'drizzle-orm';
import { calmMsOf, type WaitingSummary } from '@/outbox/health';
import { allOf, commaList, renderInline } from '@/outbox/postgres/sql';
import { arrivalsProbe, deadProbe, deliveriesProbe } from './count-probes';
import { jsonObject, type ProbeInput, type ReadableSet } from './probe';
import { prepareSets, type Question } from './read-probes';
import { narrowRowsOf, secondsAgo, secondsSince, type SetName } from './row-sets';
import { isUnscheduled, waitStart } from './undelivered-probe';

/** A `WaitingSummary`, in one pass over the rows. */
function summaryOf(
  { mapping }: ProbeInput,
  state: 'pending' | 'inFlight',
  { rows, scope }: ReadableSet,
): SQL {
  const { thresholds } = mapping.settings;
  const ago = (ms: number): SQL => secondsAgo(sql`${ms / 1000}::float8`);
  const waits = isUnscheduled(state);
  const isNew = sql`${waitStart(state)} between ${ago(calmMsOf(thresholds))} and clock_timestamp()`;
  const hasFailed = sql`_oc_attempts > ${state === 'pending' ? 0 : 1} or _oc_has_error`;
  const hasLapsed = state === 'inFlight' ? sql`_oc_lease_until < ${ago(thresholds.leaseGrace)}` : sql`false`;
  const isDue = state === 'pending' ? sql`_oc_is_due` : sql`true`;
  return sql`select ${jsonObject({
    count: sql`count(*)`,
    scheduled:
      state === 'pending' && scope.columns.dueAt ? sql`count(*) filter (where _oc_is_scheduled)` : undefined,
    oldestSeconds: secondsSince(sql`min(_oc_created_at) filter (where ${waits})`),
    longestDueSeconds: secondsSince(sql`min(_oc_due_at) filter (where ${isDue})`),
    isCalm: sql`bool_or((${waits} and (${isNew}) is not true) or ${hasFailed} or ${hasLapsed}) is not true`,
    hasLeases: scope.columns.leaseUntil ? sql`true` : sql`false`,
  })} from ${rows}`;
}

function emptySummaryOf(state: 'pending' | 'inFlight', { scope: { columns } }: ReadableSet): SQL {
  const summary: WaitingSummary = {
    count: 0,
    scheduled: state === 'pending' && columns.dueAt ? 0 : null,
    oldestSeconds: null,
    longestDueSeconds: null,
    isCalm: true,
    hasLeases: !!columns.leaseUntil,
  };
  return sql`${JSON.stringify(summary)}::json`;
}

const waitingColumns = ['_oc_created_at', '_oc_due_at', '_oc_attempts', '_oc_has_error'];
const columnsOf: Record<SetName, string[]> = {
  pending: [...waitingColumns, '_oc_is_due', '_oc_is_scheduled', '_oc_never_tried'],
  inFlight: [...waitingColumns, '_oc_lease_until'],
  dead: [],
  arrived: [],
  delivered: ['_oc_created_at', '_oc_finished_at'],
};

/** Queries for a `Glance`, as texts. Their only values come from the config. */
export interface GlanceQueries {
  /** It is far quicker to plan, and gives a row only if no row waits. */
  whenEmpty?: string;
  query: string;
}

export function glanceQueries(question: Question): GlanceQueries | undefined {
  const { paths, mapping } = question;
  // Such a relay shows only in its slot.
  if (mapping.settings.relay.reads === 'wal') return undefined;
  const live: SetName[] = ['pending', 'inFlight', 'dead'];
  const scanned = live.flatMap((name) =>
    paths[name]?.indexed === false ? [paths[name].scope.table.oid] : [],
  );
  const rates = (['arrived', 'delivered'] as const).filter(
    (name) => paths[name] && (paths[name].indexed || scanned.includes(paths[name].scope.table.oid)),
  );
  const { input, scans } = prepareSets([...live, ...rates], question);
  for (const [name, set] of Object.entries(input.sets) as [SetName, ReadableSet][])
    if (set.indexed) set.rows = narrowRowsOf(set.scope, columnsOf[name]);
  const { pending, inFlight } = input.sets;
  const glanceWith = (summary: typeof emptySummaryOf): SQL =>
    jsonObject({
      pending: pending && summary('pending', pending),
      inFlight: inFlight && summary('inFlight', inFlight),
      dead: deadProbe.query(input),
      deliveries: deliveriesProbe.query(input),
      arrivals: arrivalsProbe.query(input),
    });
  const whole = sql`select ${glanceWith((state, set) => summaryOf(input, state, set))}`;
  if (scans.length > 0) return { query: renderInline(sql`with ${commaList(scans)} ${whole}`) };
  const isEmpty = [pending, inFlight].map(
    (set) => set && sql`not exists (select from ${narrowRowsOf(set.scope, [])})`,
  );
  return {
    whenEmpty: renderInline(sql`select ${glanceWith(emptySummaryOf)} where ${allOf(...isEmpty)}`),
    query: renderInline(whole),
  };
}
