import type { Slot } from '@/contract/health';
import { formatBytes } from '@/contract/quantities';
import { answered } from '@/core/health/sampler/state';
import { conditions } from '@/core/health/sampler/track-changes';
import type { Facts, Rule } from './facts';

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
