import { readdirSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createContexts } from '@/test/support/context';
import { browserAt, firstAdminLink, joinBy, password } from '@/test/support/browser-session';
import { runCommand, startCommand, writeConfig } from '@/test/support/console-process';
import { createDatabase } from '@/test/support/database';
import { createOrders } from '@/test/support/orders';

const email = 'admin@example.com';
let orders, store, replicas, admin, token;

const loggedEntries = () =>
  replicas
    .flatMap((replica) => replica.output().match(/^\{.*"msg":"Audit entry"\}$/gm) ?? [])
    .map((line) => JSON.parse(line).audit);

/** The replicas that have a connection to the source. Each connects as a role of its own. */
async function readers() {
  const sessions = await orders.sql`select usename from pg_stat_activity where datname = current_database()`;
  return replicas.filter(({ role }) => sessions.some(({ usename }) => usename === role));
}

beforeAll(async () => {
  [orders, store] = await Promise.all([createOrders(), createDatabase()]);
  await orders.add(3);
  const urls = [await orders.roleUrl('select on outbox'), await orders.roleUrl('select on outbox')];
  const { args } = await writeConfig(
    { orders: { ...orders.source, url: '${ORDERS_URL}' } },
    { store: store.url, audit: { log: true } },
  );
  replicas = await Promise.all(
    urls.map(async (url) => ({
      ...(await startCommand(['serve', ...args], { env: { ORDERS_URL: url } })),
      role: new URL(url).username,
    })),
  );
  admin = await joinBy(replicas[1].url, await firstAdminLink(replicas[0]), email);
  token = (await admin('POST', '/tokens', { name: 'test' })).body.secret;
});
afterAll(() => Promise.all(replicas.map((replica) => replica.stop())));

const backlogAt = async (replica) => (await replica.api(token)('GET', '/sources/orders')).body.backlog.value;

test('started together on an empty store, they migrate it once', async () => {
  const migrations = readdirSync('drizzle').filter((name) => name.endsWith('.sql'));
  expect(await store.sql`select from drizzle.__drizzle_migrations`).toHaveLength(migrations.length);
  expect(await store.sql`select from audit_entries where action = 'config.sourceAdded'`).toHaveLength(1);
});

test('both show the figures, and one reads the source', async () => {
  await expect.poll(() => Promise.all(replicas.map(backlogAt))).toEqual([3, 3]);
  expect(await readers()).toHaveLength(1);
});

test('guesses at a password share one allowance, whatever address they claim, and do not lock its owner out', async () => {
  const guess = (n, tried = 'wrong') =>
    browserAt(replicas[n % 2].url, {
      'x-forwarded-for': `192.0.2.${n}`,
      'x-outbox-console-address': `192.0.2.${n}`,
    })('POST', '/session', { email, password: tried });
  const answers = await Promise.all(Array.from({ length: 14 }, (_, n) => guess(n)));
  expect(answers.map(({ status }) => status).sort()).toEqual([...Array(10).fill(401), ...Array(4).fill(429)]);
  const right = await guess(15, password);
  expect([right.status, Number(right.headers.get('retry-after')) > 0]).toEqual([429, true]);

  const { items } = (await admin('GET', '/audit?action=session.refused')).body;
  expect(new Set(items.map(({ detail }) => detail.address))).toEqual(new Set(['127.0.0.1']));
  expect((await admin('POST', '/session', { email, password })).status).toBe(200);
});

test('between them, they log each audit entry once', async () => {
  const { entries, head } = (await admin('GET', '/audit/verification')).body;
  // One more than it checked: the verification's own entry.
  await expect
    .poll(() =>
      loggedEntries()
        .map(({ sequence }) => sequence)
        .sort((a, b) => a - b),
    )
    .toEqual(Array.from({ length: entries + 1 }, (_, n) => n + 1));
  expect(loggedEntries().find(({ sequence }) => sequence === entries).head).toBe(head);
});

test('when the reader is killed, the other takes over within 30 seconds, and later stops cleanly', async () => {
  const [reader] = await readers();
  const survivor = replicas.find((replica) => replica !== reader);
  await reader.stop('SIGKILL');
  await orders.add(2);
  await expect.poll(() => backlogAt(survivor), { timeout: 30_000, interval: 250 }).toBe(5);

  expect(await survivor.stop('SIGTERM')).toEqual([0, null]);
  expect(await store.sql`select from leases where name = 'sampler:orders'`).toHaveLength(0);
});

test('an older release refuses a store that a newer one has migrated', async () => {
  const { system, storeSql } = await createContexts({});
  await storeSql`insert into drizzle.__drizzle_migrations (hash, created_at) select 'newer', max(created_at) + 1 from drizzle.__drizzle_migrations`;
  const { args } = await writeConfig({}, { store: system.config.store });
  expect(await runCommand(['serve', ...args])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(
      /^The store cannot be opened: a newer release of outbox-console has migrated it\..*\n$/,
    ),
  });
});
