import { and, asc, desc, eq, gt, lt, type SQL, sql } from 'drizzle-orm';
import type { State } from '@/contract/states';
import type { Context } from '@/core/context';
import type { Source } from '@/core/sources/source';
import { archiveChunks, type ChunkIndex } from '@/db/schema/archive';
import { batches, operations } from '@/db/schema/operations';
import { termsOf } from './chunks';
import { keptImages } from './read-chunk';

export interface ListedChunk {
  batchId: number;
  operationId: string;
  archivedAt: Date;
  rowCount: number;
  /** The table and the state that its rows were taken from. */
  table: string;
  state: State;
  /** Null if the chunk is missing. */
  sha256: string | null;
  index: ChunkIndex | null;
  /** Those of the wanted terms that it may have. */
  foundTerms: string[];
}

export interface ChunkRange {
  /** A condition on the tables `operations`, `batches` and `archive_chunks`. */
  among?: SQL;
  newestFirst?: boolean;
  /** The batch after which to go on. */
  after?: number;
}

const pageSize = 1000;

/** The chunks of a source, or the batches that should have one, without their data. */
export async function* listChunks(
  { store }: Context,
  source: Source,
  { among, newestFirst, after }: ChunkRange,
  terms: string[] = [],
): AsyncGenerator<ListedChunk> {
  const found = terms.map(
    (term) =>
      sql`case when position(${termsOf([term])}::bytea in ${archiveChunks.terms}) > 0 then ${term}::text end`,
  );
  for (let last = after, isFull = true; isFull;) {
    const page = await store
      .select({
        batchId: batches.id,
        operationId: operations.id,
        archivedAt: batches.createdAt,
        rowCount: batches.rowCount,
        table: sql<string>`${operations.changeSummary} #>> '{table,name}'`,
        state: operations.state,
        sha256: archiveChunks.sha256,
        index: archiveChunks.index,
        foundTerms: sql<string[]>`to_jsonb(array_remove(array[${sql.join(found, sql`, `)}]::text[], null))`,
      })
      .from(operations)
      .innerJoin(batches, eq(batches.operationId, operations.id))
      .leftJoin(archiveChunks, eq(archiveChunks.batchId, batches.id))
      .where(
        and(
          eq(operations.sourceId, source.id),
          keptImages,
          among,
          last === undefined ? undefined : (newestFirst ? lt : gt)(batches.id, last),
        ),
      )
      .orderBy((newestFirst ? desc : asc)(batches.id))
      .limit(pageSize);
    yield* page;
    last = page.at(-1)?.batchId;
    isFull = page.length === pageSize;
  }
}
