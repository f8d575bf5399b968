import type { SQL } from 'drizzle-orm';
import type { Turn } from '@/core/operations/batches/run-batch';
import type { Sweep } from '@/db/schema/operations';
import { mayHoldLongText } from '@/outbox/postgres/dry-run/sizes';
import { requireScope, type StateScope } from '@/outbox/postgres/mapping';
import {
  countRows,
  inKeyRange,
  isPastCutoffs,
  readWindowEnd,
  weighRows,
} from '@/outbox/postgres/purge/sweep';
import { allOf } from '@/outbox/postgres/sql';
import { mostBatchBytes } from './progress';

/** The keys after a sweep's cursor that one batch takes. */
export interface Window {
  end: string;
  size: number;
  /** The largest size that the next window should try, going by the weight of this one's rows. */
  room?: number;
  parksLongTexts?: boolean;
}

function isDue(scope: StateScope, sweep: Sweep, end: string): SQL {
  return allOf(inKeyRange(scope.table, sweep.cursor, end), scope.predicate, isPastCutoffs(scope, sweep));
}

/** At most `most` keys, and fewer where the archive could not take their rows at one go. */
export function readNextWindow({ source, operation }: Turn, sweep: Sweep, most: number): Promise<Window> {
  return source.read(async (transaction, mapping) => {
    const scope = requireScope(mapping, 'sent');
    for (let size = most; ; size = Math.ceil(size / 2)) {
      const end = await readWindowEnd(transaction, scope.table, sweep.cursor, sweep.lastId, size);
      if (!operation.archive) return { end, size };
      const { bytes, largest } = await weighRows(transaction, scope.table, isDue(scope, sweep, end));
      if (bytes <= mostBatchBytes || size === 1)
        return {
          end,
          size,
          room: Math.ceil((0.95 * size * mostBatchBytes) / bytes),
          parksLongTexts: mayHoldLongText(largest),
        };
    }
  });
}

/** The end of the next `size` keys, unless one of their rows is past the cut-off. */
export function readEmptyStretch({ source }: Turn, sweep: Sweep, size: number): Promise<string | undefined> {
  return source.read(async (transaction, mapping) => {
    const scope = requireScope(mapping, 'sent');
    const end = await readWindowEnd(transaction, scope.table, sweep.cursor, sweep.lastId, size);
    return (await countRows(transaction, scope.table, isDue(scope, sweep, end))) === 0 ? end : undefined;
  });
}
