import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { constants, createGunzip, createGzip, gunzip, gzip } from 'node:zlib';
import type { Pieces } from '@/contract/long-text';

/** The fastest level, because a batch holds its row locks meanwhile. */
const options = { level: constants.Z_BEST_SPEED, chunkSize: 64 * 1024 };

export function compress(data: string | Buffer): Promise<Buffer> {
  return promisify(gzip)(data, options);
}

export async function decompress(data: Buffer): Promise<string> {
  return (await promisify(gunzip)(data)).toString();
}

/** Returns the parts of one gzip member, since joining them would take their memory again. */
export async function compressPieces(pieces: Pieces): Promise<Buffer[]> {
  const compressing = createGzip(options);
  const [parts] = await Promise.all([compressing.toArray(), pipeline(pieces, compressing)]);
  return parts as Buffer[];
}

export function decompressPieces(parts: Buffer[]): AsyncIterable<string> {
  return Readable.from(parts)
    .pipe(createGunzip({ chunkSize: 64 * 1024 }))
    .setEncoding('utf8');
}
