import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { drizzle } from 'drizzle-orm/postgres-js';
import { migrate } from 'drizzle-orm/postgres-js/migrator';
import { expect, onTestFinished, test } from 'vitest';
import { openStore } from '@/db/store';
import { openSources } from '@/server/open-sources';
import { scratchFolder } from '@/test/support/console-process';
import { createContexts } from '@/test/support/context';
import { createDatabase } from '@/test/support/database';
import { createOrders } from '@/test/support/orders';
import { settingsWith } from '@/test/support/triage';

test("the migration registers every source that the first release's store names", async () => {
  const { url, sql } = await createDatabase();
  const migrationsFolder = scratchFolder();
  cpSync('drizzle', migrationsFolder, { recursive: true });
  const journal = JSON.parse(readFileSync('drizzle/meta/_journal.json', 'utf8'));
  writeFileSync(
    `${migrationsFolder}/meta/_journal.json`,
    JSON.stringify({ ...journal, entries: journal.entries.slice(0, 5) }),
  );
  await migrate(drizzle(sql), { migrationsFolder });
  await sql.unsafe(`
    insert into holds (source, filter, reason, placed_by, placed_at) values ('held', '{}', '', '', now());
    insert into setting_hashes values ('', '{}'), ('configured', '{}'), ('held', '{}');
    insert into audit_entries (sequence, at, actor, action, source, detail, mac)
      values (1, now(), '', '', 'long-gone', '{}', ''), (2, now(), '', '', null, '{}', '')`);

  await (await openStore(url, 1000)).close();

  expect([...(await sql`select id, name from sources order by 1`)]).toEqual(
    ['configured', 'held', 'long-gone'].map((name) => ({ id: name, name })),
  );
});

test('replicas that start together agree on the ids, and an id is never given out twice', async () => {
  const { system, storeSql } = await createContexts({});
  await storeSql`insert into sources values ('orders', 'shop')`;
  const configured = { orders: settingsWith(), shop: settingsWith() };

  const registries = await Promise.all([1, 2, 3].map(() => openSources(configured, system.store)));

  const ids = registries.map(({ sources }) => [sources.get('orders').id, sources.get('shop').id]);
  expect(ids).toEqual([[expect.stringMatching(/^orders ./), 'orders'], ids[0], ids[0]]);
});

test('the sources can be replaced while the process runs', async () => {
  const { url, name, sql } = await createOrders();
  const connections = async () =>
    (await sql`select from pg_stat_activity where datname = ${name} and application_name = 'outbox-console'`)
      .length;
  const { sources, replace, close } = await openSources({
    kept: settingsWith({ url }),
    dropped: settingsWith({ url: `${url}?work_mem=5MB` }),
  });
  onTestFinished(close);
  const kept = sources.get('kept');
  for (const { outbox } of sources.values()) await outbox.changes.backlog(1);
  expect(await connections()).toBe(2);

  await replace({ added: settingsWith(), kept: settingsWith({ url }) });

  expect([...sources.keys()]).toEqual(['added', 'kept']);
  expect(sources.get('kept')).toBe(kept);
  await expect.poll(connections).toBe(1);
  await close();
  await expect.poll(connections).toBe(0);
});

test('sources share a server where the driver would connect to the same one', async () => {
  const urls = [
    'postgres://a@127.0.0.1/shop?sslrootcert=missing.crt',
    'postgres://b:secret@127.0.0.1:5432/billing',
    'postgres://a@127.0.0.1/shop?port=5433',
  ];
  const { sources } = await openSources(
    Object.fromEntries(urls.map((url, index) => [index, settingsWith({ url })])),
  );
  const [first, second, third] = [...sources.values()].map(({ server }) => server);

  expect(second).toBe(first);
  expect(third).not.toBe(first);
});
