import { and, eq, type SQL } from 'drizzle-orm';
import { second } from '@/contract/duration';
import type { PreviewWarning } from '@/contract/operation';
import type { State } from '@/contract/states';
import { countOf } from '@/contract/wording';
import type { MatchedChunk } from '@/core/archive/match-archived';
import { isSettled } from '@/core/archive/read-chunk';
import type { Context } from '@/core/context';
import { inAttempt } from '@/core/operations/dry-run/freeze';
import { type StoredOperation, updateOperation } from '@/core/operations/stored-operation';
import { operations } from '@/db/schema/operations';

/** The chunks of rows that were purged in this state. */
export function purgedAs(state: State): SQL | undefined {
  return and(eq(operations.kind, 'purge'), eq(operations.state, state), isSettled);
}

export interface ArchiveReading {
  /** Call it for each chunk. It fails once the dry run has been cancelled. */
  see(chunk: MatchedChunk): Promise<void>;
  /** Of rows that the filter could not judge. */
  warnings(): PreviewWarning[];
}

/** Shows a dry run's progress through the archive. */
export function startArchiveReading(context: Context, operation: StoredOperation): ArchiveReading {
  const doubtfulRows = new Map<string, number>();
  let nextWriteAt = 0;
  return {
    async see({ progress: archiveProgress, doubt, rowCount, matches }) {
      if (doubt) doubtfulRows.set(doubt, (doubtfulRows.get(doubt) ?? 0) + rowCount - matches.length);
      if (Date.now() < nextWriteAt && archiveProgress.left > 0) return;
      nextWriteAt = Date.now() + second / 2;
      await inAttempt(context, operation, (transaction) =>
        updateOperation(transaction, operation, { archiveProgress }),
      );
    },
    warnings: () =>
      [...doubtfulRows]
        .filter(([, count]) => count > 0)
        .map(([doubt, count]) => ({
          code: 'columns',
          count,
          message: `The filter cannot judge ${countOf(count, 'archived row')}, which are not selected. ${doubt}. If a column was renamed, name it in \`select.columns\`.`,
        })),
  };
}
