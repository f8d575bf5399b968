import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { onTestFinished } from 'vitest';

/** Stands between the console and the test server, and can fall silent as a frozen host does. */
export async function startProxy(url) {
  const target = new URL(url);
  const sockets = [];
  const proxy = { frozen: false, url: '' };
  const server = createServer((client) => {
    const upstream = connect(Number(target.port), target.hostname);
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ]) {
      sockets.push(from);
      from.on('data', (data) => proxy.frozen || to.write(data));
      from.on('error', () => undefined).on('close', () => to.destroy());
    }
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => (sockets.forEach((socket) => socket.destroy()), void server.close()));
  proxy.url = Object.assign(new URL(url), { port: server.address().port }).href;
  return proxy;
}
