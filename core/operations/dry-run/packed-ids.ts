// A million ids take over 50 MB as separate strings, and about 10 MB when they are joined.
import { crc32 } from 'node:zlib';

const bucketCount = 64;
const idsInText = 250;
/** No text of PostgreSQL can hold it. */
const separator = '\0';

interface Bucket {
  texts: string[];
  /** Those that are not in a text yet. */
  ids: string[];
}

export interface PackedIds {
  add(id: string): void;
  /** An id is in the same bucket of every list, so two lists can be compared a bucket at a time. */
  idsIn(bucket: number): string[];
}

export function startPackedIds(): PackedIds {
  const buckets = Array.from({ length: bucketCount }, (): Bucket => ({ texts: [], ids: [] }));
  return {
    add(id) {
      const { texts, ids } = buckets[crc32(id) % bucketCount] as Bucket;
      if (ids.push(id) === idsInText) texts.push(ids.splice(0).join(separator));
    },
    idsIn(bucket) {
      const { texts, ids } = buckets[bucket] as Bucket;
      return ids.concat(...texts.map((text) => text.split(separator)));
    },
  };
}

/** How many ids of the first list are in the second. */
export function countAmong(list: PackedIds, others: PackedIds): number {
  let count = 0;
  for (let bucket = 0; bucket < bucketCount; bucket += 1) {
    const otherIds = new Set(others.idsIn(bucket));
    count += list.idsIn(bucket).filter((id) => otherIds.has(id)).length;
  }
  return count;
}
