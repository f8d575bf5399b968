import type { Selection } from '@/contract/operation';
import { bytesOf } from '@/core/archive/chunks';
import { matchArchived, type MatchedChunk } from '@/core/archive/match-archived';
import type { Context } from '@/core/context';
import type { AskedRow } from '@/core/operations/dry-run/freeze';
import { purgedAs } from '@/core/operations/strategies/archive-reading';
import { type Gathered, type Gathering, withGathering } from '@/core/operations/strategies/gathering';
import { renameForReading } from '@/core/operations/strategies/undo/column-names';
import type { Source } from '@/core/sources/source';
import type { BeforeImage } from '@/outbox/batches';
import type { Candidate, RowSelection } from '@/outbox/changes';
import { resendReasons } from '@/outbox/resending';
import { sortKeyOf } from './sort-key';

/** No row of a table has it, so a row that has come back into the table counts as changed. */
const archivedVersion = 'archived';
const secondCopy = 'A second copy of a message that is selected';

export interface Resent {
  source: Source;
  /** As it was requested. */
  select: Selection;
  selection: RowSelection;
  /** Is shown each chunk that is read, before its rows are used. */
  see?(chunk: MatchedChunk): Promise<void>;
}

function gathered(row: AskedRow, place: Candidate['place']): Gathered<AskedRow> {
  return { id: row.id, messageId: place?.messageId ?? null, sortKey: sortKeyOf(place?.order ?? []), row };
}

/** Gathers each matching message of the archive once, unless the table has it. Yields every match, chunk by chunk. */
export async function* gatherArchived(
  context: Context,
  { source, select, selection, see }: Resent,
  gathering: Gathering<AskedRow>,
): AsyncIterable<AskedRow[]> {
  const { filter, cutoffs, ids, state } = selection;
  const rename = (image: BeforeImage): BeforeImage => renameForReading(source.settings, select, image);
  for await (const chunk of matchArchived(context, source, {
    filter,
    cutoffs,
    ids,
    rename,
    among: purgedAs(state),
  })) {
    await see?.(chunk);
    const images = chunk.matches.map(rename);
    const candidates = images.length > 0 ? await source.outbox.resending.candidates(selection, images) : [];
    const rows = candidates.map(({ place, ...candidate }, index) => {
      const bytes = images[index] ? bytesOf(images[index]) : 0;
      return gathered({ ...candidate, bytes, version: archivedVersion, originBatchId: chunk.batchId }, place);
    });
    const clashes = rows.length > 0 ? await gathering.clashes(rows) : [];
    rows.forEach(({ row }, index) => {
      if (clashes[index]) row.leftOut = clashes[index] === 'message' ? secondCopy : resendReasons.keyTaken;
    });
    const fresh = rows.filter(({ row }) => row.leftOut === null);
    if (fresh.length > 0) await gathering.add(fresh);
    yield rows.map(({ row }) => row);
  }
}

/** The rows that are left out, and then those of the table and the archive together, in the order of the table's. */
export function selectResentRows(context: Context, resent: Resent): AsyncIterable<AskedRow[]> {
  return withGathering(context, async function* (gathering: Gathering<AskedRow>) {
    // The table comes first: a row that is purged meanwhile is then still seen in one of the two.
    await resent.source.outbox.changes.select({ ...resent.selection, withPlaces: true }, async (pages) => {
      for await (const page of pages)
        await gathering.add(
          page.map(({ id, version, aggregate, bytes, type, createdAt, leftOut, place }) =>
            gathered({ id, version, aggregate, bytes, type, createdAt, leftOut, originBatchId: null }, place),
          ),
        );
    });
    for await (const rows of gatherArchived(context, resent, gathering)) {
      const leftOut = rows.filter((row) => row.leftOut !== null);
      if (leftOut.length > 0) yield leftOut;
    }
    yield* gathering.pages();
  });
}
