import { minute, second } from '@/contract/duration';
import type { Slot } from '@/contract/health';
import { formatBytes, formatCount } from '@/contract/quantities';
import { answered } from '@/core/health/sampler/state';
import { conditions } from '@/core/health/sampler/track-changes';
import type { HorizonHolder } from '@/outbox/health-answers';
import { backendEvidence, backendName, type Facts, lasted, type Rule, span } from './facts';

/** Slots that nobody reads. A relay may be reconnecting, unless its slot was idle already at our first reading. */
function idleSlots({ state, settings, at }: Facts): Slot[] {
  return (answered(state, 'activity')?.answer.slots ?? []).filter((slot) => {
    const since = state.firstSeen[conditions.idleSlot(slot)];
    return (
      since !== undefined && (since === state.startedAt || at - since >= settings.thresholds.stoppedAfter)
    );
  });
}

const nameTheSlot = ({ settings, headline }: Facts): string[] =>
  !settings.relay.slot && (headline.wal?.slots.length ?? 0) > 1
    ? ["Every logical slot of the database is watched. Name the relay's own in `relay.slot`."]
    : [];

export const walRelayStopped: Rule = (facts) => {
  const { wal } = facts.headline;
  if (!wal || !answered(facts.state, 'activity')) return undefined;
  const common = { code: 'relay-stopped', severity: 'critical' } as const;
  if (wal.slots.length === 0) {
    return {
      ...common,
      message: `No relay is reading the log. ${wal.lagBytes.reason}`,
      evidence: ['Without a slot, the server keeps no log for the relay.'],
      nextStep:
        'Check `relay.slot`, then start the relay. Rows written before its slot exists reach it only by a snapshot or a resend.',
    };
  }
  const [idle] = idleSlots(facts);
  if (!idle) return undefined;
  return {
    ...common,
    message: `The relay has stopped: nothing is connected to its replication slot ${idle.name}.`,
    evidence: nameTheSlot(facts),
    nextStep: 'Start the relay. It goes on from the slot, so nothing needs a replay.',
  };
};

export const slotLagging: Rule = (facts) => {
  const idle = new Set(idleSlots(facts).map(({ name }) => name));
  const slot = facts.headline.wal?.slots.find(
    ({ name, lagBytes }) =>
      lagBytes === null || lagBytes >= (idle.has(name) ? 1 : facts.settings.thresholds.slotLag),
  );
  if (!slot) return undefined;
  if (slot.lagBytes === null) {
    return {
      code: 'slot-lagging',
      severity: 'critical',
      message: `The replication slot ${slot.name} is lost: the server has removed log that it still needed.`,
      evidence: nameTheSlot(facts),
      nextStep: 'Make the slot anew, and have the relay take a snapshot or resend the rows that it missed.',
    };
  }
  return {
    code: 'slot-lagging',
    severity: 'warning',
    message: `The replication slot ${slot.name} is ${formatBytes(slot.lagBytes)} behind, and is ${slot.active ? 'active' : 'not active'}.`,
    evidence: [
      `It keeps ${formatBytes(slot.retainedBytes ?? 0)} of log on the server's disk. The log holds every table's changes, not the outbox's alone.`,
      ...nameTheSlot(facts),
    ],
    nextStep: slot.active
      ? "Read the relay's log. If the outbox is quiet and the server busy, turn on the relay's heartbeat."
      : 'Start the relay before the log fills the disk.',
  };
};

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

/** Autovacuum visits each database once a minute, and may have other tables to do first. */
const autovacuumPatienceMs = 10 * minute;

export const vacuumBehind: Rule = (facts) => {
  const { state, settings, at } = facts;
  const { tuples, horizon, role = '' } = answered(state, 'activity')?.answer ?? {};
  if (!tuples || tuples.dead < Math.max(settings.thresholds.deadTuples, 1)) return undefined;
  const common = { code: 'vacuum-behind', severity: 'warning' } as const;
  const dead = `${formatCount(tuples.dead)} dead tuples`;
  const evidence = [
    `${tuples.table} has about ${formatCount(tuples.live)} live rows. Each poll of the relay steps over the dead tuples.`,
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
