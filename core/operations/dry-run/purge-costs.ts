import type { Preview } from '@/contract/operation';
import { compress } from '@/core/compression';
import type { RowText } from '@/outbox/postgres/dry-run/samples';
import { type TableSize, toastChunkBytes } from '@/outbox/postgres/dry-run/sizes';

const walBytesPerDelete = 64;
const pageBytes = 8192;

/** Estimates, from some of the rows. `toastedBytes` is of them all, since one large row can outweigh the rest. */
export async function purgeCosts(
  { count, toastedBytes }: { count: number; toastedBytes: number },
  archive: boolean,
  table: TableSize,
  rows: RowText[],
): Promise<Pick<Preview, 'expectedWalBytes' | 'expectedArchiveBytes'>> {
  const share = Math.min(1, count / Math.max(table.rows, 1));
  const deletes = count + toastedBytes / toastChunkBytes;
  // The first change of a page after a checkpoint writes all of it to the WAL.
  const pages = Math.min(count, Math.ceil(table.pages * share));
  const expectedWalBytes = Math.round(deletes * walBytesPerDelete + pages * pageBytes + toastedBytes);
  if (!archive || count === 0) return { expectedWalBytes, expectedArchiveBytes: 0 };
  if (rows.length === 0) return { expectedWalBytes, expectedArchiveBytes: null };
  // The sample's texts are cut short; what lies beyond the cut is stored compressed already.
  const bytesPerRow = (await compress(JSON.stringify(rows))).length / rows.length;
  return { expectedWalBytes, expectedArchiveBytes: Math.round(bytesPerRow * count + toastedBytes) };
}
