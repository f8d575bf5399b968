import { minute, second } from '@/contract/duration';
import { formatBytes, formatCount } from '@/contract/quantities';
import { answered } from '@/core/health/sampler/state';
import { conditions } from '@/core/health/sampler/track-changes';
import type { HorizonHolder, Storage } from '@/outbox/health-answers';
import { backendEvidence, backendName, lasted, type Rule, span } from './facts';

function describeHolder(holder: HorizonHolder): { name: string; nextStep: string } {
  if (holder.kind === 'backend') {
    return {
      name: `the transaction of ${backendName(holder)}`,
      nextStep: `Have its owner commit or end it. As a last resort, \`select pg_terminate_backend(${holder.pid})\` rolls it back.`,
    };
  }
  return holder.kind === 'prepared'
    ? {
        name: `the prepared transaction ${holder.name}`,
        nextStep: 'Have its owner commit it or roll it back.',
      }
    : {
        name: `the replication slot ${holder.name}`,
        nextStep: 'End the long query on its standby, or drop the slot if that standby is gone.',
      };
}

function unusedSpace({ bytes, unusedBytes, unusedToastBytes }: NonNullable<Storage['bloat']>): string {
  const inToast = unusedToastBytes > 0 ? `, ${formatBytes(unusedToastBytes)} of it in TOAST` : '';
  return `About ${formatBytes(unusedBytes)} of its ${formatBytes(bytes)} can be had back${inToast}.`;
}

/** Autovacuum visits each database once a minute, and may have other tables to do first. */
const autovacuumPatienceMs = 10 * minute;

export const vacuumBehind: Rule = (facts) => {
  const { state, settings, at } = facts;
  const { tuples, horizon, role = '' } = answered(state, 'activity')?.answer ?? {};
  if (!tuples || tuples.dead < Math.max(settings.thresholds.deadTuples, 1)) return undefined;
  const common = { code: 'vacuum-behind', severity: 'warning' } as const;
  const bloat = answered(state, 'storage')?.answer.bloat;
  const reclaimable = bloat?.table === tuples.table && bloat.unusedBytes > 0 ? bloat : undefined;
  const dead = `${formatCount(tuples.dead)} dead tuples${tuples.isToast ? ' in TOAST' : ''}`;
  const evidence = [
    tuples.isToast
      ? `They are pieces of large values, which ${tuples.table} keeps apart from its rows. About ${formatCount(tuples.live)} pieces are live.`
      : `${tuples.table} has about ${formatCount(tuples.live)} live rows. Each poll of the relay steps over the dead tuples.`,
    ...(reclaimable ? [unusedSpace(reclaimable)] : []),
    tuples.vacuumedSecondsAgo === null
      ? 'No vacuum of it is on record.'
      : `It was last vacuumed ${span(tuples.vacuumedSecondsAgo * second)} ago.`,
  ];

  const held = horizon && lasted(facts, conditions.horizon(horizon), horizon.seconds);
  if (horizon && held && held.ms >= settings.thresholds.vacuumHeldAfter) {
    const { name, nextStep } = describeHolder(horizon);
    const seen = horizon.kind === 'backend' ? backendEvidence(horizon, role) : { evidence: [] };
    return {
      ...common,
      ...seen,
      message: `The table has ${dead}, and ${name} has held vacuum back ${held.words}.`,
      evidence: [...evidence, ...seen.evidence],
      nextStep,
    };
  }
  const bloatedAt = state.firstSeen[conditions.bloat];
  if (bloatedAt === undefined || (tuples.autovacuum && at - bloatedAt < autovacuumPatienceMs))
    return undefined;
  return {
    ...common,
    message: `The table has ${dead}, and autovacuum ${tuples.autovacuum ? 'is not keeping up' : 'is switched off for it'}.`,
    evidence,
    nextStep: "Have the table's owner vacuum it, and let autovacuum visit it more often.",
    sql: `VACUUM (ANALYZE) ${tuples.table};`,
  };
};

/** A table that is emptied and filled in turn reuses some free space, so only a large share of it counts. */
const bloatedShares = { notice: 2 / 3, warning: 0.9 };

export const tableBloated: Rule = ({ state, settings, raised }) => {
  const bloat = answered(state, 'storage')?.answer.bloat;
  if (!bloat || bloat.unusedBytes < Math.max(settings.thresholds.bloatSize, 1) || raised.has('vacuum-behind'))
    return undefined;
  const share = bloat.unusedBytes / bloat.bytes;
  if (share < bloatedShares.notice) return undefined;
  return {
    code: 'table-bloated',
    severity: share < bloatedShares.warning ? 'notice' : 'warning',
    message: `${bloat.table} is bloated. ${unusedSpace(bloat)}`,
    evidence: ["That is an estimate, from the server's counts of live and dead tuples."],
    nextStep:
      "A vacuum lets new rows reuse the space. To give it back to the disk, have the table's owner run pg_repack, or `VACUUM FULL` at a quiet time: that stops every write to the outbox while it runs.",
    sql: `VACUUM (ANALYZE) ${bloat.table};`,
  };
};

export const tableGrowing: Rule = ({ state, settings }) => {
  const { bytes, oldestSentSeconds } = answered(state, 'storage')?.answer ?? {};
  const { tableSize, sentAge } = settings.thresholds;
  const sentMs = (oldestSentSeconds ?? 0) * second;
  const common = {
    code: 'table-growing',
    nextStep: settings.retention
      ? 'Check that the retention policy runs, or shorten it. A purge frees space for new rows, but does not shrink the files.'
      : 'Give the source a `retention` policy, or purge its delivered rows by hand.',
    link: { label: 'Open retention', path: '/retention' },
  };
  if (bytes && bytes > tableSize) {
    return {
      ...common,
      severity: 'warning',
      message: `The table takes ${formatBytes(bytes)}, which is past its limit of ${formatBytes(tableSize)}.`,
      evidence: sentMs > 0 ? [`It holds rows that were delivered ${span(sentMs)} ago.`] : [],
    };
  }
  if (settings.retention || sentMs <= sentAge) return undefined;
  return {
    ...common,
    severity: 'notice',
    message: `Rows delivered ${span(sentMs)} ago are still in the table, and no retention policy removes them.`,
    evidence: bytes ? [`The table takes ${formatBytes(bytes)}.`] : [],
  };
};

export const partitionsRunningOut: Rule = ({ state, settings }) => {
  const ahead = answered(state, 'storage')?.answer.partitionsAhead;
  if (!ahead) return undefined;
  const { table, seconds, partitionSeconds, hasDefault } = ahead;
  // Short partitions are often made one at a time, shortly before they are needed.
  const limitMs = Math.min(
    settings.thresholds.partitionsAhead,
    ((partitionSeconds ?? Infinity) * second) / 2,
  );
  if (seconds * second >= limitMs) return undefined;
  const hasRunOut = seconds === 0;
  return {
    code: 'partitions-running-out',
    severity: hasDefault ? 'notice' : hasRunOut ? 'critical' : 'warning',
    message: hasRunOut
      ? `${table} has no partition for the present time.`
      : `${table} runs out of partitions in ${span(seconds * second)}.`,
    evidence: [
      hasDefault
        ? 'New rows then go to its default partition, and have to be moved out before their own can be created.'
        : 'Without one, each insert fails, and with it the transaction of the service that writes the event.',
    ],
    nextStep: "Have the table's owner create the next partitions, and check the job that should have.",
  };
};
