// A partition goes through: check, record the intent, detach, check again, copy its rows, check once more, drop.
import { and, ne } from 'drizzle-orm';
import { minute } from '@/contract/duration';
import type { Context } from '@/core/context';
import { maskerFor } from '@/core/masking/masker';
import { idleMsOf, stageBatch } from '@/core/operations/batches/run-batch';
import { inStep, type Step } from '@/core/operations/batches/step';
import { type BatchEnd, mostBatchBytes, type Progress } from '@/core/operations/runner/progress';
import { auditOperation, doneCount } from '@/core/operations/stored-operation';
import { operations, type StoredPartition } from '@/db/schema/operations';
import type { RowSelection } from '@/outbox/changes';
import type { PartitionContents, PartitionJob } from '@/outbox/partitions';
import { isSourceError, isTemporary } from '@/outbox/source-error';
import { definitionOf, whyKept } from './plan-partitions';
import { recordDrop, settlePartition } from './settle-partition';
import { countStagedRows } from './staged-batches';
import { acceptOwnRewrite, hasDetached, unlessChanged, updatePartition } from './stored-partitions';

const mostLockTries = 30;

/** The partition is not to be dropped, for the reason in the message. */
class MustKeep extends Error {}

interface Work {
  context: Context;
  step: Step;
  /** Its partition is as last stored. */
  job: PartitionJob & { partition: StoredPartition };
}

function requireDroppable({ step: { operation }, job }: Work, contents: PartitionContents): void {
  const reason = whyKept(job.selection, contents, operation.selected - doneCount(operation));
  if (reason) throw new MustKeep(reason);
}

async function readContents(work: Work): Promise<PartitionContents> {
  const { selection, partition } = work.job;
  const contents = await work.step.source.outbox.partitions.contents(selection, partition, minute);
  requireDroppable(work, contents);
  return contents;
}

/** Stores a change of the partition, unless the operation has been stopped or a hold placed since the step began. */
async function record(
  { context: outer, step, job }: Work,
  changes: Partial<StoredPartition>,
  besides?: (context: Context) => Promise<void>,
): Promise<void> {
  await inStep(outer, step, async (context, current) => {
    await updatePartition(context, current, job.partition, changes);
    await besides?.(context);
  });
  job.partition = { ...job.partition, ...changes };
}

async function begin(work: Work): Promise<void> {
  const {
    step: { operation, source },
    job,
  } = work;
  const { name, bounds } = job.partition;
  const now = (await source.outbox.partitions.past(job.selection)).find(
    (one) => one.name === name && one.bounds === bounds,
  );
  if (!now) throw new MustKeep('It is no longer in the table as it was in the dry run.');
  if (now.whyNotDroppable) throw new MustKeep(now.whyNotDroppable);
  await readContents(work);
  const intent = { ...definitionOf(now), status: 'detaching' as const, wasDetached: true };
  await source.outbox.partitions.detach({ ...job, partition: now }, () =>
    record(work, intent, async (context) => {
      const elsewhere = and(ne(operations.id, operation.id), hasDetached({ name, oid: now.oid }));
      if ((await context.store.$count(operations, elsewhere)) > 0)
        throw new MustKeep('Another purge is dropping it.');
      await auditOperation(context, operation, {
        action: 'partition.detaching',
        detail: { partition: name, bounds },
      });
    }),
  );
}

/** A row can change between the first check and the detach. */
async function checkAgain(work: Work): Promise<void> {
  const { step, job } = work;
  await step.source.outbox.partitions.detach(job, () => record(work, {}));
  const { rows, bytes, lastId, digest } = await readContents(work);
  await record(work, { status: 'detached', rows, bytes, copy: { cursor: null, lastId, digest } });
}

function copyRows(
  { context, step, job }: Work,
  copy: NonNullable<StoredPartition['copy']>,
  through: string,
  mostKeys: number,
): Promise<BatchEnd> {
  const { partition } = job;
  const window = {
    range: { after: copy.cursor, through },
    mostKeys,
    mostBytes: mostBatchBytes,
    keepsImages: step.operation.archive,
  };
  return step.source.outbox.partitions.read(job, window, async (result, cursor) => {
    await stageBatch(context, step, partition, result, (inner, current) =>
      updatePartition(inner, current, partition, { copy: { ...copy, cursor } }),
    );
    return { rows: result.rows.length, room: 2 * Math.max(result.rows.length, 1) };
  });
}

async function drop(work: Work): Promise<void> {
  const { context, step, job } = work;
  await step.source.outbox.partitions.drop(job, async (contents) => {
    requireDroppable(work, contents);
    const isCopied =
      contents.digest === job.partition.copy?.digest &&
      contents.rows === (await countStagedRows(context, step.operation));
    if (!isCopied) throw new MustKeep('Someone wrote to it while it was detached.');
    await record(work, { status: 'dropping', bytes: contents.bytes });
  });
  await recordDrop(context, step.operation, job.partition);
}

/** Why a failure means that the partition is purged row by row. Undefined if the step is to be tried again. */
function whyGivenUp({ step, job }: Work, progress: Progress, error: unknown): string | undefined {
  if (error instanceof MustKeep) return error.message;
  if (!isSourceError(error) || error.failure === 'incarnationChanged') return undefined;
  if (error.failure === 'locked' && job.partition.status === 'detaching')
    return (progress.detachTries = (progress.detachTries ?? 0) + 1) < mostLockTries
      ? undefined
      : `Other transactions kept the table busy through ${mostLockTries} tries to detach it.`;
  if (error.failure === 'timedOut') return 'Reading all of it takes more than a minute.';
  return isTemporary(error) ? undefined : maskerFor(step.source.settings).text(error.message);
}

/** Takes the next step towards dropping a partition, or gives that up. */
export async function runPartitionStep(
  context: Context,
  step: Step,
  partition: StoredPartition,
  selection: RowSelection,
  progress: Progress,
  most: number,
): Promise<BatchEnd> {
  const { operation } = step;
  const { changeSummary, incarnation } = operation;
  const work = {
    context,
    step,
    job: { changeSummary, incarnation, idleMs: idleMsOf(context), selection, partition },
  };
  const { status, copy } = partition;
  try {
    if (status === 'planned') await begin(work);
    else if (status === 'detaching') await checkAgain(work);
    else if (status !== 'detached' || !copy) await settlePartition(context, operation, partition, progress);
    else if (copy.lastId !== null && copy.cursor !== copy.lastId)
      return await copyRows(work, copy, copy.lastId, most);
    else await drop(work);
    if (work.job.partition.status === 'detaching' || status === 'detaching')
      await acceptOwnRewrite(context, step.source, operation);
    progress.detachTries = 0;
  } catch (error) {
    const reason = whyGivenUp(work, progress, error);
    if (!reason) throw error;
    progress.detachTries = 0;
    const stored = work.job.partition;
    await unlessChanged(context, operation, stored, (inner, current) =>
      updatePartition(inner, current, stored, {
        status: stored.status === 'planned' ? 'kept' : 'attaching',
        reason,
      }),
    );
  }
  return { rows: 0 };
}
