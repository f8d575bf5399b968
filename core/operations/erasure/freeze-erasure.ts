import type { Image, TableReference } from '@/contract/change-summary';
import { ConsoleError } from '@/contract/errors';
import { limits } from '@/contract/limits';
import type { Sample } from '@/contract/operation';
import type { MappedState } from '@/contract/states';
import { countOf } from '@/contract/wording';
import { cutImage } from '@/core/archive/mask-image';
import type { Context } from '@/core/context';
import { maskerFor } from '@/core/masking/masker';
import { type Breakdown, startBreakdown } from '@/core/operations/dry-run/breakdown';
import { inAttempt, sampleCount } from '@/core/operations/dry-run/freeze';
import { type StoredOperation, updateOperation } from '@/core/operations/stored-operation';
import type { Source } from '@/core/sources/source';
import { operationRows } from '@/db/schema/operations';
import type { BeforeImage } from '@/outbox/batches';
import { longestSampleText, type RowSelection, underHold } from '@/outbox/changes';
import type { RowFilter } from '@/outbox/row-query';
import { findCopies, messageHashOf } from './search';

type NewRow = Omit<typeof operationRows.$inferInsert, 'operationNumber' | 'position'>;

export interface FrozenErasure {
  rows: number;
  byState: Map<MappedState | null, number>;
  copies: number;
  chunks: number;
  held: number;
  unreadChunks: number;
  breakdown: Breakdown;
  /** They show no content, since an erasure makes no copy. */
  samples: Sample[];
  /** Some archived rows of the person and of others, to learn the person's words from. */
  archived: Record<'own' | 'others', Image<string | null>[]>;
}

const rowsPerInsert = 2000;
const othersPerChunk = 100;

async function addTexts(texts: Image<string | null>[], images: BeforeImage[]): Promise<void> {
  for (const { row } of images.slice(0, limits.erasureRowsRead - texts.length))
    texts.push(await cutImage(row, longestSampleText));
}

/** Freezes the matching rows of each table, and after them the archived copies, chunk by chunk. */
export async function freezeErasure(
  context: Context,
  source: Source,
  operation: StoredOperation,
  selection: RowSelection & { filter: RowFilter },
  tables: TableReference[],
): Promise<FrozenErasure> {
  const breakdown = startBreakdown(context.now());
  const found = { rows: 0, copies: 0, chunks: 0, held: 0, unreadChunks: 0 };
  const byState: FrozenErasure['byState'] = new Map();
  const archived: FrozenErasure['archived'] = { own: [], others: [] };
  const samples: Sample[] = [];

  function addSamples(rows: { id: string; type: string | null }[], effect: string): void {
    for (const { id, type } of rows.slice(0, sampleCount - samples.length))
      samples.push({ id, type: maskerFor(source.settings).field('type', type), effect, changes: [] });
  }

  async function freeze(part: 'rows' | 'copies', rows: NewRow[]): Promise<void> {
    const after = found.rows + found.copies;
    if (after + rows.length > limits.frozenRows)
      throw new ConsoleError(
        'too-large',
        `It selects more than ${countOf(limits.frozenRows, 'row')}, the most that one operation can freeze. Narrow the filter.`,
      );
    const numbered = rows.map((row, index) => ({
      ...row,
      operationNumber: operation.number,
      position: after + index + 1,
    }));
    for (let from = 0; from < numbered.length; from += rowsPerInsert)
      await inAttempt(context, operation, async ({ store }) => {
        await store.insert(operationRows).values(numbered.slice(from, from + rowsPerInsert));
      });
    found[part] += rows.length;
  }

  for (const [tableIndex, { name }] of tables.entries()) {
    await source.outbox.changes.select({ ...selection, table: name }, async (pages) => {
      for await (const page of pages) {
        for (const row of page) breakdown.add(row);
        const free = page.filter(({ leftOut }) => leftOut === null);
        found.held += page.length - free.length;
        for (const { state = null } of free) byState.set(state, (byState.get(state) ?? 0) + 1);
        addSamples(free, `Deleted from ${name}, with no copy`);
        await freeze(
          'rows',
          free.map((row) => ({
            id: row.id,
            version: row.version,
            bytes: row.bytes,
            tableIndex,
            message: messageHashOf(context, row),
          })),
        );
      }
    });
  }

  for await (const chunk of findCopies(context, source, operation, selection.filter)) {
    const copies = [...chunk.ofFrozen, ...chunk.further];
    if (chunk.problem || chunk.doubt) found.unreadChunks += 1;
    if (copies.length > 0) found.chunks += 1;
    found.held += chunk.held.length;
    for (const image of copies) breakdown.add({ ...image, leftOut: null });
    for (const image of chunk.held) breakdown.add({ ...image, leftOut: underHold });
    addSamples(copies, 'Taken out of the archive');
    await freeze(
      'copies',
      copies.map((image) => ({
        id: image.id,
        originBatchId: chunk.batchId,
        message: messageHashOf(context, image),
      })),
    );
    const own = new Set([...copies, ...chunk.held]);
    await addTexts(archived.own, [...own]);
    await addTexts(archived.others, chunk.images.filter((image) => !own.has(image)).slice(0, othersPerChunk));
    await inAttempt(context, operation, (transaction) =>
      updateOperation(transaction, operation, { archiveProgress: chunk.progress }),
    );
  }
  return { ...found, byState, breakdown: breakdown.result(), samples, archived };
}
