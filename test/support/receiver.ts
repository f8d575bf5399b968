import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** A receiver of notices on loopback. It answers with `status` and `answer`, and keeps the requests that it accepted. */
export async function startReceiver() {
  const receiver = {
    status: 200,
    answer: '',
    attempts: 0,
    requests: [],
    bodies: () => receiver.requests.map(({ body }) => JSON.parse(body)),
  };
  const server = createServer(async (request, response) => {
    const body = await text(request);
    receiver.attempts += 1;
    if (receiver.status < 300) receiver.requests.push({ headers: request.headers, body });
    response.writeHead(receiver.status).end(receiver.answer);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return Object.assign(receiver, { url: `http://127.0.0.1:${server.address().port}/hook` });
}
