import { AwsClient } from 'aws4fetch';
import { ConsoleError } from '@/contract/errors';
import type { Context } from '@/core/context';
import { loggableError } from '@/core/loggable-error';

const timeoutMs = 10_000;

/** The bucket answered, and said that it has no such object. */
export class MissingObject extends Error {}

/** One request for one object of the S3-compatible bucket. Returns the response's body. */
export async function requestObject(
  { config }: Context,
  method: 'PUT' | 'GET' | 'DELETE',
  name: string,
  body?: Buffer<ArrayBuffer>,
): Promise<Buffer> {
  const failure = (why: string): ConsoleError =>
    new ConsoleError(
      'store-unavailable',
      `The archive cannot be ${method === 'GET' ? 'read' : 'written'}: ${why}.`,
    );
  if (!config.archive) throw failure('it is in a bucket, and the config no longer has `archive.s3`');
  const { url, ...credentials } = config.archive.s3;
  const client = new AwsClient({ ...credentials, service: 's3', retries: 0 });
  const address = `${url.replace(/\/+$/, '')}/${name.split('/').map(encodeURIComponent).join('/')}`;
  try {
    const response = await client.fetch(address, { method, body, signal: AbortSignal.timeout(timeoutMs) });
    const answer = Buffer.from(await response.arrayBuffer());
    // A bucket that does not exist answers 404 too, and says nothing of the object.
    if (method === 'GET' && response.status === 404 && !answer.includes('NoSuchBucket'))
      throw new MissingObject();
    if (!response.ok) throw new Error(`the bucket answered ${response.status} ${response.statusText}`);
    return answer;
  } catch (error) {
    throw error instanceof MissingObject ? error : failure(loggableError(error).message);
  }
}
