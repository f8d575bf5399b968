import { kindTraits } from '@/contract/kinds';
import { startIndex } from '@/core/archive/chunk-index';
import { type Chunk, startChunk } from '@/core/archive/chunks';
import type { Context } from '@/core/context';
import type { BatchResult, OnImage } from '@/outbox/batches';
import type { Step } from './step';

/** Gathers one batch's before-images into its chunk. */
export interface BatchArchive {
  add: OnImage;
  /** Adds those of the result. Undefined if the batch kept none. */
  finish(context: Context, result: BatchResult): Promise<Chunk | undefined>;
}

export function startBatchArchive({ operation, source }: Step): BatchArchive {
  const [chunk, index] = [startChunk(), startIndex()];
  let count = 0;
  const add: OnImage = (image, finishedAt) => {
    chunk.add(image);
    index.add(image, finishedAt);
    count += 1;
  };
  return {
    add,
    async finish(context, { rows, beforeImages, finishTimes }) {
      if (count > 0 && count !== rows.length)
        throw new Error(`A batch changed ${rows.length} rows, but handed over ${count} before-images.`);
      beforeImages.forEach((image, row) => add(image, finishTimes?.[row] ?? null));
      if (count === 0) return undefined;
      // Other before-images are seldom searched, and get their index when they are.
      const isIndexed = kindTraits[operation.kind].archives && finishTimes !== undefined;
      return chunk.write(context, operation, isIndexed ? index.finish(source.settings, true) : null);
    },
  };
}
