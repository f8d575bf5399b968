import { randomUUID } from 'node:crypto';
import { ConsoleError, isConsoleError } from '@/contract/errors';
import { eventBetween, mayLoseCommits, sourceEventSentences } from '@/contract/incarnation';
import { type Context, inTransaction } from '@/core/context';
import { maskerFor } from '@/core/masking/masker';
import { endOperation } from '@/core/operations/end-operation';
import { deleteFrozenRows } from '@/core/operations/frozen-rows';
import { kinds, strategyOf } from '@/core/operations/kinds/kinds';
import { missingPartitionWarnings } from '@/core/operations/partitions/missing-partitions';
import {
  lockOperation,
  sourceOf,
  type StoredOperation,
  updateOperation,
} from '@/core/operations/stored-operation';
import type { Source } from '@/core/sources/source';
import { expectSpeed } from './expect-speed';
import { finishDryRun } from './finish-dry-run';
import { inAttempt, StaleAttempt } from './freeze';
import { overlapWarnings } from './history-warnings';
import { suggestPace } from './suggest-pace';

/** Voids what an earlier attempt froze, and may still be freezing. */
function beginAttempt(outer: Context, id: string): Promise<StoredOperation> {
  return inTransaction(outer, async (context) => {
    const operation = await lockOperation(context, id);
    if (operation.status !== 'previewing') throw new StaleAttempt();
    const dryRunAttempt = randomUUID();
    await updateOperation(context, operation, { dryRunAttempt });
    await deleteFrozenRows(context, operation);
    return { ...operation, dryRunAttempt };
  });
}

async function attempt(outer: Context, source: Source, operation: StoredOperation): Promise<void> {
  const startedAt = Date.now();
  const before = await source.outbox.incarnation();
  const { lateWarnings, ...result } = await strategyOf(operation).preview(outer, source, operation);
  const { selected } = result;
  const incarnation = await source.outbox.incarnation(result.changeSummary);
  const event = eventBetween(
    { ...before, objects: incarnation.objects, files: incarnation.files },
    incarnation,
  );
  if (event && mayLoseCommits(event)) throw new ConsoleError('conflict', sourceEventSentences[event]);
  const speed = await expectSpeed(outer, operation, { selected, ms: Date.now() - startedAt });
  const pace = suggestPace(source.settings, operation.kind, selected, speed);
  const preview = {
    ...result.preview,
    byType: result.preview.byType.map(({ label, count }) => ({
      label: maskerFor(source.settings).field('type', label) ?? label,
      count,
    })),
    at: outer.now().toISOString(),
    warnings: [
      ...(await kinds[operation.kind].warnings(outer, operation)),
      ...(await overlapWarnings(outer, operation)),
      ...(await missingPartitionWarnings(outer, source, operation)),
      ...((await lateWarnings?.()) ?? []),
      ...result.preview.warnings,
    ],
    ...pace,
  };

  await inAttempt(outer, operation, (context) =>
    finishDryRun(context, operation, { ...result, preview, incarnation }),
  );
}

/** Works out what an operation would do, and freezes that in the store. It writes nothing to the source. */
export async function runDryRun(outer: Context, created: StoredOperation): Promise<void> {
  const source = sourceOf(outer, created);
  try {
    const operation = await beginAttempt(outer, created.id);
    await attempt(outer, source, operation).catch(async (error: unknown) => {
      if (!isConsoleError(error)) throw error;
      const reason = `The dry run failed. ${maskerFor(source.settings).text(error.message)}`;
      await inAttempt(outer, operation, (context) =>
        endOperation(context, operation, 'fail', reason, `The dry run failed: ${error.code}.`),
      );
    });
  } catch (error) {
    if (!(error instanceof StaleAttempt)) throw error;
  }
}
