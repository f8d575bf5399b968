import type { ChunkProblem, SearchProgress } from '@/contract/archive';
import type { Context } from '@/core/context';
import type { Source } from '@/core/sources/source';
import type { BeforeImage } from '@/outbox/batches';
import type { Cutoffs } from '@/outbox/changes';
import type { RowCondition, RowFilter } from '@/outbox/row-query';
import { indexVersionOf, mayMatch, termsIn } from './chunk-index';
import { fillIndex } from './fill-index';
import { type ChunkRange, listChunks, type ListedChunk } from './list-chunks';
import { readChunk } from './read-chunk';

/** The archived rows that meet all that is given. With no `among`, every before-image of the source is searched. */
export interface ArchiveQuery extends ChunkRange {
  filter?: RowFilter;
  cutoffs?: Cutoffs;
  ids?: string[];
  /** Gives a row the names that its columns have now, for the filter to read. */
  rename?(image: BeforeImage): BeforeImage;
}

export interface MatchedChunk extends ListedChunk {
  /** All its rows, as they are stored and not masked. None if it has a problem. */
  images: BeforeImage[];
  /** Those of `images` that match. */
  matches: BeforeImage[];
  problem: ChunkProblem | null;
  /** Why more of its rows might match: the table has changed since they were archived. */
  doubt?: string;
  progress: SearchProgress;
}

/** Each costs the store a look into every chunk's terms. */
const mostTerms = 100;

/** What the index is asked. Many ids are looked for in the chunks themselves. */
function conditionOf(filter: RowFilter | undefined, ids: string[] | undefined): RowCondition {
  const anyId: RowCondition[] =
    ids && ids.length <= mostTerms
      ? [{ kind: 'or', conditions: ids.map((value) => ({ kind: 'id', value })) }]
      : [];
  return { kind: 'and', conditions: [...anyId, ...(filter ? [filter.condition] : [])] };
}

async function matchChunk(
  { outbox }: Source,
  { table, state }: ListedChunk,
  images: BeforeImage[],
  { filter, cutoffs, rename }: ArchiveQuery,
): Promise<Pick<MatchedChunk, 'matches' | 'doubt'>> {
  if (images.length === 0 || (!filter && !cutoffs)) return { matches: images };
  const rows = { table, state, images: rename ? images.map(rename) : images };
  const { matching, doubt } = await outbox.archived.match(rows, { filter, cutoffs });
  return { matches: matching.flatMap((index) => images[index] ?? []), doubt };
}

/**
 * Goes through a source's archive, and gives each chunk that its index cannot rule out, even one with no match. The
 * source's database judges the rows, so a filter means here just what it means in the table, and it must be reachable.
 */
export async function* matchArchived(
  context: Context,
  source: Source,
  query: ArchiveQuery,
): AsyncGenerator<MatchedChunk> {
  const filter = query.filter && (await source.outbox.archived.pinTimes(query.filter));
  const condition = conditionOf(filter, query.ids);
  const terms = [...new Set(termsIn(condition))];
  const ids = query.ids && new Set(query.ids);
  const version = indexVersionOf(source.settings);
  const isRuledOut = ({ sha256, index, foundTerms }: ListedChunk): boolean =>
    sha256 !== null && !mayMatch(condition, index?.version === version ? index : undefined, foundTerms);

  // A first pass counts the chunks to read, for the progress. It keeps only their numbers.
  const wanted = new Set<number>();
  let spared = 0;
  for await (const chunk of listChunks(context, source, query, terms)) {
    if (isRuledOut(chunk)) spared += 1;
    else wanted.add(chunk.batchId);
  }

  let read = 0;
  for await (const chunk of listChunks(context, source, query)) {
    if (!wanted.has(chunk.batchId)) continue;
    const { images, problem } = await readChunk(context, chunk.batchId);
    if (filter && images.length > 0 && chunk.index?.version !== version)
      await fillIndex(context, source, chunk, images);
    const named = ids ? images.filter(({ id }) => ids.has(id)) : images;
    const matched = await matchChunk(source, chunk, named, { ...query, filter });
    read += 1;
    yield { ...chunk, ...matched, images, problem, progress: { read, left: wanted.size - read, spared } };
  }
}
