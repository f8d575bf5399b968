import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { expect } from 'vitest';

const protocolVersion = 3;
/** After one of these the client waits for an answer: Query, Sync, Flush, password, Terminate. */
const endsRequest = new Set('QSHpX');

/** Turns a client's bytes into whole requests, each with the SQL that it runs. */
function requestReader() {
  const parsed = new Map();
  let started = false;
  let bytes = Buffer.alloc(0);
  let offset = 0;
  let statements = [];
  return function* read(chunk) {
    bytes = Buffer.concat([bytes, chunk]);
    // The messages that open a connection have no type.
    for (let header; bytes.length >= offset + (header = started ? 5 : 4);) {
      const end = offset + header - 4 + bytes.readUInt32BE(offset + header - 4);
      if (bytes.length < end) return;
      const type = started ? String.fromCharCode(bytes[offset]) : undefined;
      const [first, second] = bytes.toString('utf8', offset + header, end).split('\0', 2);
      if (type === 'Q') statements.push({ sql: first, runs: true });
      // A driver may ask for a statement's types before it runs it, and can be stopped there too.
      if (type === 'P') statements.push({ sql: parsed.set(first, second).get(first), runs: false });
      if (type === 'B') statements.push({ sql: parsed.get(second), runs: true });
      started ||= bytes.readUInt16BE(offset + 4) === protocolVersion;
      offset = end;
      if (type && !endsRequest.has(type)) continue;
      yield { data: bytes.subarray(0, end), statements };
      [bytes, offset, statements] = [bytes.subarray(end), 0, []];
    }
  };
}

function link(client, server, traps) {
  const read = requestReader();
  let transaction = [];
  let held;

  function hold(trap) {
    const current = { side: trap.holds, chunks: [], trap };
    trap.caught.add(current);
    current.release = () => {
      held = undefined;
      for (const data of current.chunks) (current.side === 'request' ? server : client).write(data);
      if (client.destroyed) server.end();
    };
    current.cut = () => server.destroy();
    return current;
  }

  client.on('data', (chunk) => {
    for (const { data, statements } of read(chunk)) {
      for (const { sql: statement, runs } of statements) {
        const trap = [...traps].find(
          ({ after, at }) => at.test(statement) && (!after || transaction.some((sql) => after.test(sql))),
        );
        if (trap) held ??= hold(trap);
        if (runs) transaction = /^(commit|rollback)$/.test(statement) ? [] : [...transaction, statement];
      }
      if (held?.side === 'request') held.chunks.push(data);
      else server.write(data);
    }
  });
  server.on('data', (data) => (held?.side === 'answer' ? held.chunks.push(data) : client.write(data)));
  // A request that is on its way outlives its sender.
  client.on('close', () => held?.side === 'request' || server.end());
  server.on('close', () => {
    held?.trap.caught.delete(held);
    client.end();
  });
  for (const socket of [client, server]) socket.on('error', () => {});
}

/** A loopback proxy in front of one database, which can hold back a statement or its answer. */
export async function startProxy(databaseUrl) {
  const { hostname, port } = new URL(databaseUrl);
  const traps = new Set();
  const sockets = new Set();
  const listener = createServer({ noDelay: true }, (client) => {
    const server = connect({ host: hostname, port: Number(port), noDelay: true });
    for (const socket of [client, server]) sockets.add(socket.on('close', () => sockets.delete(socket)));
    link(client, server, traps);
  }).listen(0, '127.0.0.1');
  await once(listener, 'listening');

  /** Holds the request, or the answer, of each statement that matches `at` in a transaction that has run `after`. */
  function trap({ after, at, holds }) {
    const armed = { after, at, holds, caught: new Set() };
    traps.add(armed);
    const end = (how) => () => {
      traps.delete(armed);
      for (const held of armed.caught) held[how]();
      armed.caught.clear();
    };
    return {
      catches: (count) =>
        expect
          .poll(() => [...armed.caught].filter(({ chunks }) => chunks.length > 0).length, { timeout: 90_000 })
          .toBeGreaterThanOrEqual(count),
      /** Keeps what it holds, and catches no more. */
      disarm: () => traps.delete(armed),
      /** Delivers what it holds. */
      release: end('release'),
      /** Loses what it holds, along with its connections. */
      cut: end('cut'),
    };
  }

  /** Breaks every connection, and forgets every trap. */
  function reset() {
    traps.clear();
    for (const socket of sockets) socket.destroy();
  }

  return {
    url: Object.assign(new URL(databaseUrl), { hostname: '127.0.0.1', port: listener.address().port }).href,
    trap,
    reset,
    close: () => (reset(), listener.close()),
  };
}
