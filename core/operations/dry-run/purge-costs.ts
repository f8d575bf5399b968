import type { Preview } from '@/contract/operation';
import { compress } from '@/core/archive/compression';
import type { RowText } from '@/outbox/dry-run/samples';
import type { TableSize } from '@/outbox/dry-run/sizes';

const walBytesPerDelete = 64;
const pageBytes = 8192;

/** Estimates, from some of the rows. */
export async function purgeCosts(
  selected: number,
  archive: boolean,
  table: TableSize,
  rows: RowText[],
): Promise<Pick<Preview, 'expectedWalBytes' | 'expectedArchiveBytes'>> {
  const share = Math.min(1, selected / Math.max(table.rows, 1));
  // The first change of a page after a checkpoint writes all of it to the WAL.
  const pages = Math.min(selected, Math.ceil(table.pages * share));
  const expectedWalBytes = selected * walBytesPerDelete + pages * pageBytes;
  if (!archive || selected === 0) return { expectedWalBytes, expectedArchiveBytes: 0 };
  if (rows.length === 0) return { expectedWalBytes, expectedArchiveBytes: null };
  const text = JSON.stringify(rows);
  // The sample's texts are cut short; what lies beyond the cut is stored compressed already.
  const beyondCut = Math.max(0, rows.reduce((sum, { bytes }) => sum + bytes, 0) - text.length);
  return {
    expectedWalBytes,
    expectedArchiveBytes: Math.round((((await compress(text)).length + beyondCut) / rows.length) * selected),
  };
}
