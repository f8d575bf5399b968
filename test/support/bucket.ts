import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** A bucket in memory. While `failure` is set, it gives that status and body to every request. It `refuses` one method. */
export async function startBucket() {
  const bucket = { objects: new Map(), failure: undefined, refuses: undefined, headers: [] };
  const server = createServer(async (request, response) => {
    const { method, url } = request;
    const body = await buffer(request);
    bucket.headers.push(request.headers);
    if (bucket.failure) return response.writeHead(bucket.failure[0]).end(bucket.failure[1]);
    if (method === bucket.refuses) return response.writeHead(403).end();
    if (method === 'PUT') bucket.objects.set(url, body);
    if (method === 'DELETE') bucket.objects.delete(url);
    if (method !== 'GET') return response.end();
    if (!bucket.objects.has(url)) return response.writeHead(404).end('<Error><Code>NoSuchKey</Code></Error>');
    response.end(bucket.objects.get(url));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  const s3 = {
    url: `http://127.0.0.1:${server.address().port}/archive`,
    accessKeyId: 'key',
    secretAccessKey: 'secret',
  };
  return Object.assign(bucket, { settings: { archive: { s3 } } });
}
