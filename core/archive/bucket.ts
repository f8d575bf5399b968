import { AwsClient } from 'aws4fetch';
import { ConsoleError } from '@/contract/errors';
import type { Context } from '@/core/context';
import { loggableError } from '@/core/loggable-error';
import { credentialsFor, regionOf } from './bucket-access';

const timeoutMs = 10_000;

/** The bucket answered, and said that it has no such object. */
export class MissingObject extends Error {}

/** With S3's code, but not its message, which can quote the key. */
function describeRefusal({ status, statusText, headers }: Response, answer: Buffer): string {
  const code = /<Code>([\w.]{1,80})<\/Code>/.exec(answer.toString('utf8', 0, 2000))?.[1];
  const region = headers.get('x-amz-bucket-region');
  const details = [code, region && `its region is ${region}`].filter(Boolean).join('; ');
  return `the bucket answered ${status} ${statusText}${details && ` (${details})`}`;
}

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
  const { s3 } = config.archive;
  const address = `${s3.url.replace(/\/+$/, '')}/${name.split('/').map(encodeURIComponent).join('/')}`;
  try {
    const client = new AwsClient({
      ...(await credentialsFor(s3)),
      region: regionOf(s3),
      service: 's3',
      retries: 0,
    });
    const response = await client.fetch(address, { method, body, signal: AbortSignal.timeout(timeoutMs) });
    const answer = Buffer.from(await response.arrayBuffer());
    // A bucket that does not exist answers 404 too, and says nothing of the object.
    if (method === 'GET' && response.status === 404 && !answer.includes('NoSuchBucket'))
      throw new MissingObject();
    if (!response.ok) throw new Error(describeRefusal(response, answer));
    return answer;
  } catch (error) {
    throw error instanceof MissingObject ? error : failure(loggableError(error).message);
  }
}
