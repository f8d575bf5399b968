import { gt } from 'drizzle-orm';
import type { Context } from '@/core/context';
import { followReplay } from '@/core/operations/outcomes/follow-replay';
import { tallyOutcomes } from '@/core/operations/outcomes/tally-outcomes';
import { passCanary, verdictOnCanary } from '@/core/operations/runner/canary';
import type { Progress } from '@/core/operations/runner/progress';
import { showWaiting, whileRunning } from '@/core/operations/runner/run-status';
import { stopRun } from '@/core/operations/stop-run';
import { doneCount, type StoredOperation, targetOf } from '@/core/operations/stored-operation';
import { operations } from '@/db/schema/operations';
import type { QueuedPart } from './part-queue';
import type { PartState } from './part-states';
import { readParts } from './parts';
import { withPurpose } from '@/outbox/purpose';

const hasRowsLeft = (part: PartState): boolean =>
  part.status === 'running' && doneCount(part) < part.selected;

/** Whether every row of the canary is out. A batch that cannot be settled, as its member is down, is not waited for. */
export function isCanaryOut({ canary }: StoredOperation, parts: PartState[]): boolean {
  const applied = parts.reduce((sum, part) => sum + part.applied, 0);
  const unconfirmed = parts.reduce((sum, part) => sum + part.unconfirmedRows, 0);
  const isSettling = parts.some((part) => part.unconfirmedRows > 0 && !part.failing);
  return applied > 0 && !isSettling && (applied + unconfirmed >= canary || !parts.some(hasRowsLeft));
}

/** Spreads what is left of the canary over the members, since a cause may be over in some and not in others. */
export function shareCanary(
  { canary }: StoredOperation,
  parts: PartState[],
  isResting: (id: string) => boolean,
): QueuedPart[] {
  // The rows of an unconfirmed batch may be out, and its member may be down for long.
  const left = parts.reduce((rows, part) => rows - part.applied - part.unconfirmedRows, canary);
  const able = parts.filter((part) => hasRowsLeft(part) && part.unconfirmedRows === 0 && !isResting(part.id));
  const sound = able.filter(({ failing }) => !failing);
  const chosen = (sound.length > 0 ? sound : able)
    .toSorted((a, b) => a.applied - b.applied)
    .slice(0, Math.max(left, 0));
  const others = parts.filter((part) => part.needsRunner && (!hasRowsLeft(part) || part.unconfirmedRows > 0));
  return [
    ...others.map((part) => ({ ...part, mostRows: 0 })),
    ...chosen.map((part) => ({ ...part, mostRows: Math.floor(left / chosen.length) })),
  ];
}

export async function judgeGroupCanary(
  outer: Context,
  parent: StoredOperation,
  progress: Progress,
): Promise<void> {
  for (const part of await readParts(outer, parent, gt(operations.applied, 0)))
    await withPurpose('run', () => followReplay(outer, part));
  const canary = await tallyOutcomes(outer, parent);
  const verdict = verdictOnCanary(outer, canary, targetOf(outer, parent).settings.pace, progress);
  if (verdict && 'wait' in verdict) return showWaiting(outer, parent, verdict.wait);
  await whileRunning(outer, parent, (context, current) =>
    verdict
      ? stopRun(context, current, verdict.stop, verdict.reason, verdict.cause)
      : passCanary(context, current, canary),
  );
}
