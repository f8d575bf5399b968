import { promisify } from 'node:util';
import { constants, gunzip, gzip } from 'node:zlib';

/** The fastest level, because a batch holds its row locks meanwhile. */
export function compress(text: string): Promise<Buffer<ArrayBuffer>> {
  return promisify(gzip)(text, { level: constants.Z_BEST_SPEED, chunkSize: 256 * 1024 });
}

export async function decompress(data: Buffer): Promise<string> {
  return (await promisify(gunzip)(data)).toString();
}
