import { second } from '@/contract/duration';
import { countOf } from '@/contract/wording';
import type { Context } from '@/core/context';
import type { Turn } from '@/core/operations/batches/run-batch';
import { doneCount } from '@/core/operations/stored-operation';
import { whyResting } from '@/core/retention/schedule';
import { countBacklog } from '@/outbox/postgres/changes/whereabouts';
import { readReplicationPressure } from '@/outbox/postgres/purge/replication-pressure';
import type { Progress } from './progress';
import { judgeCanary, judgeReplayedRows } from './relay-verdict';

/** What the next batch may do: change at most so many rows, wait and go on by itself, or pause until a person looks. */
export type Gate = { most: number } | { wait: string } | { pause: string; cause?: string };

const open: Gate = { most: Infinity };
const mostFailuresInARow = 100;

async function replayGate(context: Context, turn: Turn, progress: Progress): Promise<Gate> {
  const { operation, source } = turn;
  const inCanary = !operation.canaryPassed && operation.canary > 0;
  const canaryLeft = operation.canary - operation.applied;
  if (inCanary && canaryLeft <= 0) {
    const verdict = await judgeCanary(context, turn, progress);
    if (verdict) return verdict;
  } else if (!inCanary && Date.now() >= progress.nextCheckAt) {
    const verdict = await judgeReplayedRows(context, turn);
    if (verdict) return verdict;
    progress.nextCheckAt = Date.now() + second / 2;
  }
  const ceiling = source.settings.pace.backlogCeiling;
  // Rows that are retrying or in flight are backlog already.
  const addsBacklog = operation.state === 'dead' || operation.state === 'sent';
  const room =
    ceiling === undefined || !addsBacklog
      ? Infinity
      : ceiling - (await source.read((transaction, mapping) => countBacklog(transaction, mapping, ceiling)));
  if (room <= 0)
    return { wait: `Waiting for the backlog to fall below its ceiling of ${countOf(ceiling ?? 0, 'row')}.` };
  return { most: Math.min(room, inCanary && canaryLeft > 0 ? canaryLeft : Infinity) };
}

async function purgeGate(context: Context, { operation, source }: Turn, progress: Progress): Promise<Gate> {
  const { retention, pace } = source.settings;
  const resting = operation.policyHash !== null && retention && whyResting(retention, context.now());
  if (resting) return { wait: resting };
  if (Date.now() < progress.nextCheckAt) return open;
  const { standby, slot } = await source.connection.read(readReplicationPressure);
  if (standby && standby.lagSeconds * second > pace.maxReplicaLag)
    return { wait: `Waiting for the standby ${standby.name} to catch up (\`pace.maxReplicaLag\`).` };
  if (slot && slot.retainedBytes > pace.maxSlotMegabytes * 2 ** 20) {
    return {
      wait: `Waiting for the replication slot ${slot.name}, which keeps more than ${pace.maxSlotMegabytes} MB of WAL (\`pace.maxSlotMegabytes\`).`,
    };
  }
  progress.nextCheckAt = Date.now() + second;
  return open;
}

export async function readGate(context: Context, turn: Turn, progress: Progress): Promise<Gate> {
  const { kind, selected, rowsPerSecond } = turn.operation;
  if (progress.failuresInARow >= mostFailuresInARow)
    return { pause: `${mostFailuresInARow} rows in a row were skipped for an error. The receipt shows it.` };
  const gate =
    kind === 'replay'
      ? await replayGate(context, turn, progress)
      : kind === 'purge'
        ? await purgeGate(context, turn, progress)
        : open;
  if (!('most' in gate)) return gate;
  // A sweep's size is in keys, of which few may be rows to delete.
  const left =
    turn.operation.sweep?.cursor === turn.operation.sweep?.lastId
      ? selected - doneCount(turn.operation)
      : Infinity;
  return {
    most: Math.min(
      gate.most,
      progress.size,
      left,
      rowsPerSecond === null ? Infinity : Math.ceil(rowsPerSecond / 5),
    ),
  };
}
