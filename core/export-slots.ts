import { minute } from '@/contract/duration';
import { ConsoleError } from '@/contract/errors';
import { limits } from '@/contract/limits';
import { gathered, type Pieces } from '@/contract/long-text';

type Chunk = string | Uint8Array;

/** When each running export last sent data, so that one whose reader has stalled stops counting against the limit. */
const running = new Set<{ movedAt: number }>();

export function inChunks(pieces: Pieces): AsyncGenerator<string> {
  return gathered(pieces, 64 * 1024);
}

/**
 * Counts against the limit on exports until the chunks end. It reads the first chunk at once, so that a wrong filter
 * or a failing source is an error with a message, and not a broken file.
 */
export async function startExport(chunks: AsyncGenerator<Chunk>): Promise<AsyncIterable<Chunk>> {
  for (const slot of running) if (slot.movedAt < Date.now() - minute) running.delete(slot);
  if (running.size >= limits.exportsAtOnce) {
    const busy = `${limits.exportsAtOnce} exports are running already. Try again when one has ended.`;
    throw new ConsoleError('too-many-requests', busy);
  }
  const slot = { movedAt: Date.now() };
  running.add(slot);
  const first = await chunks.next().catch((error: unknown) => {
    running.delete(slot);
    throw error;
  });
  return (async function* () {
    try {
      for (let next = first; !next.done; next = await chunks.next()) {
        running.add(Object.assign(slot, { movedAt: Date.now() }));
        yield next.value;
      }
    } finally {
      running.delete(slot);
      // If the reader went away, this lets `chunks` run its own `finally`.
      await chunks.return(undefined);
    }
  })();
}
