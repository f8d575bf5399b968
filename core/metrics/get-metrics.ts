import { and, count, inArray, isNull } from 'drizzle-orm';
import { Gauge, Registry } from 'prom-client';
import { alertEndpoints } from '@/contract/api/alerts';
import type { Download } from '@/contract/api/endpoint';
import { storeFailures } from '@/contract/api/store';
import type { Figure } from '@/contract/figure';
import type { SourceHealth } from '@/contract/health';
import { defineAction } from '@/core/action';
import type { Context } from '@/core/context';
import { readHealth } from '@/core/health/read-health';
import { openStatuses } from '@/core/operations/transitions';
import { sourcesAndGroups } from '@/core/sources/groups';
import { membersOf } from '@/core/sources/source';
import { operations } from '@/db/schema/operations';

type Labels = Record<string, string>;
type Setter = (name: string, help: string, labels: Labels, value: number) => void;

const latencyHelp = 'Time from writing a message to publishing it.';

function figuresOf({
  backlog,
  dead,
  oldestAgeSeconds,
  dueAgeSeconds,
  wal,
  figures,
}: SourceHealth): [name: string, help: string, figure: Figure | undefined, labels?: Labels][] {
  return [
    ['backlog_messages', 'Messages that are pending or in flight, less the scheduled ones.', backlog],
    ['dead_messages', 'Messages that the relay has given up.', dead],
    ['in_flight_messages', 'Messages that a relay has claimed.', figures.inFlight],
    ['retrying_messages', 'Pending messages that have failed before.', figures.retrying],
    ['scheduled_messages', 'Messages whose first attempt is not yet due.', figures.scheduled],
    ['oldest_age_seconds', 'Time since the oldest message of the backlog was created.', oldestAgeSeconds],
    ['due_age_seconds', 'Time since the longest-waiting message became due or was replayed.', dueAgeSeconds],
    ['oldest_dead_age_seconds', 'Time since the oldest dead message was created.', figures.oldestDeadSeconds],
    ['in_messages_per_second', 'Messages written.', figures.inPerSecond],
    ['out_messages_per_second', 'Messages that left the backlog.', figures.outPerSecond],
    ['retries_per_second', 'Failed attempts that will be tried again.', figures.retriesPerSecond],
    ['publish_latency_seconds', latencyHelp, figures.latencyP50Seconds, { percentile: '50' }],
    ['publish_latency_seconds', latencyHelp, figures.latencyP95Seconds, { percentile: '95' }],
    ['publish_latency_seconds', latencyHelp, figures.latencyP99Seconds, { percentile: '99' }],
    ['table_size_bytes', 'Size of the table with its indexes.', figures.tableBytes],
    ['slot_lag_bytes', 'WAL that the relay has not confirmed.', wal?.lagBytes],
  ];
}

function setHealth(set: Setter, health: SourceHealth): void {
  const source = health.name;
  const isCurrent = health.sampledAt !== null && !health.stale;
  set(
    'source_up',
    'Whether the source has been read lately.',
    { source },
    Number(
      isCurrent &&
        !health.members?.unread &&
        health.findings.every(({ code }) => code !== 'unreachable' && code !== 'members-missing'),
    ),
  );
  for (const [level, members] of Object.entries(health.members?.levels ?? {}))
    set('members', 'Members of a group, by their verdict.', { source, level }, members);
  if (health.sampledAt)
    set(
      'last_reading_timestamp_seconds',
      'When the source was last sampled.',
      { source },
      Date.parse(health.sampledAt) / 1000,
    );
  if (!isCurrent) return;
  for (const { code, severity } of health.findings)
    set('finding', 'A finding that is raised now.', { source, code, severity }, 1);
  for (const [name, help, figure, labels] of figuresOf(health)) {
    if (!figure || figure.value === null) continue;
    set(name, help, { source, ...labels }, figure.value);
    if (figure.quality === 'atLeast')
      set(
        'lower_bound',
        'The true value of this metric may be higher.',
        { source, metric: `outbox_${name}` },
        1,
      );
  }
}

async function setOperations(set: Setter, context: Context): Promise<void> {
  const { sourceId, status } = operations;
  const open = await context.store
    .select({ sourceId, status, count: count() })
    .from(operations)
    .where(and(inArray(status, openStatuses), isNull(operations.parentId)))
    .groupBy(sourceId, status);
  for (const one of sourcesAndGroups(context)) {
    const ids = new Set([one, ...membersOf(one)].map(({ id }) => id));
    for (const status of openStatuses) {
      set(
        'open_operations',
        'Operations that are awaiting approval, running or paused.',
        { source: one.name, status },
        open
          .filter((row) => ids.has(row.sourceId) && row.status === status)
          .reduce((sum, row) => sum + row.count, 0),
      );
    }
  }
}

function setStore(set: Setter, { storeMonitor }: Context): void {
  const current = storeMonitor.problem()?.cause;
  set(
    'store_writable',
    "Whether this replica's writes to the console's store succeed.",
    {},
    Number(!current),
  );
  for (const cause of storeFailures)
    set('store_problem', "Why writes to the console's store fail.", { cause }, Number(cause === current));
}

/** Each request builds a new registry, so that a figure which has become unknown is absent instead of stale. */
async function collect(fill: (set: Setter) => Promise<void> | void): Promise<Download> {
  const registry = new Registry();
  const gauges = new Map<string, Gauge>();
  const set: Setter = (name, help, labels, value) => {
    const gauge =
      gauges.get(name) ??
      new Gauge({ name: `outbox_${name}`, help, labelNames: Object.keys(labels), registers: [registry] });
    gauges.set(name, gauge);
    gauge.set(labels, value);
  };
  await fill(set);
  return { filename: 'metrics.txt', contentType: registry.contentType, chunks: [await registry.metrics()] };
}

export const getMetrics = defineAction(alertEndpoints.getMetrics, (context) =>
  collect(async (set) => {
    setStore(set, context);
    // A group stands for its members, so that each row is counted once.
    for (const { name } of sourcesAndGroups(context)) setHealth(set, await readHealth(context, name));
    await setOperations(set, context);
  }),
);

/** All that is known while the store cannot be read. */
export const storeMetrics = (context: Context): Promise<Download> => collect((set) => setStore(set, context));
