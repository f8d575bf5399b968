import { sql } from 'drizzle-orm';
import { expect, onTestFinished, test } from 'vitest';
import { listMessages } from '@/core/triage/list-messages';
import { withPurpose } from '@/outbox/purpose';
import { createContexts } from '@/test/support/context';
import { createDatabase, uniqueName } from '@/test/support/database';
import { startProxy } from '@/test/support/freezing-proxy';
import { createOrders } from '@/test/support/orders';
import { connect } from '@/outbox/postgres/connection';
import { openPool } from './pool';

function poolOf(limit) {
  const pool = openPool(typeof limit === 'function' ? limit : () => limit);
  return (url) => {
    const connection = connect({ url, writable: true }, pool);
    onTestFinished(() => connection.close());
    return connection;
  };
}

const ask = (connection, query = sql`select 1 as one`, timeouts = undefined) =>
  connection.read(async (transaction) => (await transaction.rows(query))[0], timeouts);

/** Transactions that stay open until `release`. */
function hold(connection, purpose, count) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const holders = { open: 0, release };
  const holdOne = () => connection.read(() => ((holders.open += 1), released));
  const ends = Promise.allSettled(Array.from({ length: count }, () => withPurpose(purpose, holdOne)));
  return Object.assign(holders, { ends });
}

test('databases, users and own sessions share the limit, as the server counts it', async () => {
  const name = uniqueName('console');
  const databases = await Promise.all([1, 2, 3, 4].map(() => createDatabase()));
  const urls = [
    ...databases.map(({ url }) => url),
    await databases[0].roleUrl(),
    await databases[1].roleUrl(),
  ];
  let limit = 5;
  const connections = urls.map((url) => `${url}?application_name=${name}`).map(poolOf(() => limit));
  const count = sql`select count(*)::int as open from pg_stat_activity where application_name = ${name}`;
  async function mostOpen() {
    const seen = [];
    const note = async (transaction) => void seen.push((await transaction.rows(count))[0].open);
    const timeouts = { statementMs: 5000, lockMs: 1000, idleMs: 5000 };
    await Promise.all(
      Array.from({ length: 90 }, (_, n) =>
        withPurpose(['reading', 'run', 'background'][n % 3], () =>
          n % 10 === 0
            ? connections[0].session(note, timeouts)
            : connections[(n * n + (n >> 1)) % 6].read(note),
        ),
      ),
    );
    expect(seen).toHaveLength(90);
    return Math.max(...seen);
  }

  expect(await mostOpen()).toBeLessThanOrEqual(5);
  limit = 2;
  await ask(connections[0]);
  expect(await mostOpen()).toBeLessThanOrEqual(2);
});

test('schemas of one database share a connection, and each sees its own', async () => {
  const { url } = await createDatabase('create schema a; create schema b');
  const [a, b, plain] = ['?search_path=a', '?schema=b', ''].map((query) => url + query).map(poolOf(5));
  const where = sql`select pg_backend_pid() as pid, current_schema()::text as schema`;

  const { pid } = await ask(a, where);
  expect(await ask(b, where)).toEqual({ pid, schema: 'b' });
  await a.close();
  expect(await ask(plain, where)).toEqual({ pid, schema: 'public' });
});

test.for(['background', 'request', 'run', 'reading'])(
  'a flood of %s work leaves a connection to the others',
  async (flood) => {
    const connection = poolOf(5)((await createDatabase()).url);
    const holders = hold(connection, flood, 20);
    await expect.poll(() => holders.open).toBe(flood === 'background' ? 2 : 3);

    for (const purpose of ['reading', 'run', 'request'].filter((other) => other !== flood))
      expect(await withPurpose(purpose, () => ask(connection))).toEqual({ one: 1 });
    holders.release();
    await holders.ends;
  },
);

test('work that holds a connection and asks for another gets it', async () => {
  const open = poolOf(2);
  const [outer, inner] = [open((await createDatabase()).url), open((await createDatabase()).url)];

  const answers = Array.from({ length: 10 }, () => outer.read(() => ask(inner)));
  expect(await Promise.all(answers)).toEqual(Array(10).fill({ one: 1 }));
});

test('requests beyond the limit are told that the console is busy, and one that has begun is finished', async () => {
  const connection = poolOf(4)((await createDatabase()).url);
  const begun = withPurpose('request', async () => {
    await ask(connection);
    await expect.poll(() => holders.open).toBe(2);
    return ask(connection);
  });
  const holders = hold(connection, 'request', 2);
  await expect.poll(() => holders.open).toBe(2);

  const refused = await Promise.allSettled(
    Array.from({ length: 30 }, () => withPurpose('request', () => ask(connection))),
  );
  for (const { reason } of refused) {
    expect(reason).toMatchObject({ code: 'too-many-requests', retryAfterSeconds: 1 });
    expect(reason.message).not.toMatch(/database|source/);
  }
  holders.release();
  expect(await begun).toEqual({ one: 1 });
});

test("people's searches count as requests", async () => {
  const { source, add } = await createOrders({ where: 'pg_sleep(0.3) is not null' });
  await add(1);
  const { viewer } = await createContexts({ orders: source }, { maxConnections: 2 });

  const searches = Array.from({ length: 40 }, () =>
    listMessages(viewer, { name: 'orders', state: 'pending' }),
  );
  const ends = (await Promise.allSettled(searches)).map(
    ({ value, reason }) => value?.items.length ?? reason.code,
  );
  expect(new Set(ends)).toEqual(new Set([1, 'too-many-requests']));
});

test('a server that hangs fails all who wait for it together, and is used again when it wakes', async () => {
  const proxy = await startProxy((await createDatabase()).url);
  const connection = poolOf(2)(proxy.url);
  await ask(connection);

  proxy.frozen = true;
  const ends = await Promise.allSettled(
    Array.from({ length: 200 }, () => ask(connection, undefined, { statementMs: 100 })),
  );
  expect(new Set(ends.map(({ reason }) => reason?.failure))).toEqual(new Set(['unreachable']));
  proxy.frozen = false;
  expect(await ask(connection)).toEqual({ one: 1 });
});

test('a server that hangs in a transaction gives its connection back, and a signal ends a wait', async () => {
  const proxy = await startProxy((await createDatabase()).url);
  const connection = poolOf(2)(proxy.url);
  const freezing = connection.read(
    (transaction) => ((proxy.frozen = true), transaction.rows(sql`select 1`)),
    { statementMs: 100 },
  );
  const stopping = new AbortController();
  const waiting = withPurpose('background', () => ask(connection), stopping.signal);

  stopping.abort();
  await expect(waiting).rejects.toThrow('The console has closed its connection');
  await expect(freezing).rejects.toMatchObject({ failure: 'unreachable' });
  proxy.frozen = false;
  expect(await ask(connection)).toEqual({ one: 1 });
});
