import { type SQL, sql } from 'drizzle-orm';
import { calmMsOf } from '@/outbox/health';
import { commaList, renderInline } from '@/outbox/postgres/sql';
import { arrivalsProbe, deadProbe, deliveriesProbe } from './count-probes';
import { jsonObject, type ProbeInput, type ReadableSet } from './probe';
import { prepareSets, type Question } from './read-probes';
import { secondsAgo, secondsSince, type SetName } from './row-sets';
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

/** The text of a query for a `Glance`. Its only values are numbers from the config. */
export function glanceQuery(question: Question): string | undefined {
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
  const { pending, inFlight } = input.sets;
  const glance = jsonObject({
    pending: pending && summaryOf(input, 'pending', pending),
    inFlight: inFlight && summaryOf(input, 'inFlight', inFlight),
    dead: deadProbe.query(input),
    deliveries: deliveriesProbe.query(input),
    arrivals: arrivalsProbe.query(input),
  });
  return renderInline(sql`${scans.length > 0 ? sql`with ${commaList(scans)}` : sql``} select ${glance}`);
}
