import type { Preview } from '@/contract/operation';
import { compress } from '@/core/compression';
import type { Source } from '@/core/sources/source';
import type { Change, RowText, Volume } from '@/outbox/changes';

/** Estimates of what deleting so many rows would write, from a few of them. */
export async function deletionCosts(
  { outbox }: Source,
  change: Change,
  volume: Volume,
  archive: boolean,
  sample: RowText[],
): Promise<Pick<Preview, 'expectedWalBytes' | 'expectedArchiveBytes'>> {
  const expectedWalBytes = await outbox.changes.logBytes(change, volume);
  if (!archive || volume.rows === 0) return { expectedWalBytes, expectedArchiveBytes: 0 };
  if (sample.length === 0) return { expectedWalBytes, expectedArchiveBytes: null };
  // The sample's texts are cut short; what lies beyond the cut is stored compressed already.
  const bytesPerRow = (await compress(JSON.stringify(sample))).length / sample.length;
  return {
    expectedWalBytes,
    expectedArchiveBytes: Math.round(bytesPerRow * volume.rows + volume.largeValueBytes),
  };
}
