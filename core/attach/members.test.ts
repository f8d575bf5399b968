import { expect, test } from 'vitest';
import { groupSchemas } from '@/outbox/postgres/discovery/schema-patterns';
import { openSources } from '@/server/open-sources';
import { figuresOf, init, initFromQuery, sourcesOf, uncomment } from '@/test/support/attach';
import { createDatabase } from '@/test/support/database';
import { createTenants } from '@/test/support/groups';
import { dead, sentDaysAgo } from '@/test/support/orders';

const numbered = (count, start = 't_') =>
  Array.from({ length: count }, (_, n) => start + String(n + 1).padStart(2, '0'));

async function membersIn(printed) {
  const { sources, close } = await openSources(sourcesOf(printed));
  await close();
  return [...sources.values()];
}

test.each([
  [numbered(9), [], ['t_*']],
  [[...numbered(4), 'public'], [], ['t_*']],
  [numbered(4), ['t_archive'], ['t_??']],
  [[...numbered(3, 'eu_'), ...numbered(3, 'shard')], [], ['eu_*', 'shard*']],
  [['app_t_a', 'app_t_bb', 'app_t_c'], ['app_admin'], ['app_t_*']],
  [['acme_bus', 'globex_bus', 'initech_bus'], [], ['*_bus']],
  [[...'abcdefghij'], [], ['*']],
  [[...'abcdefghij'], ['other'], []],
  [['orders', 'payments', 'shipping'], [], []],
  [numbered(2), [], []],
  [numbered(4), ['t_05'], []],
])('the schemas %j, beside %j, get the patterns %j', (alike, unlike, patterns) => {
  expect(groupSchemas(alike, unlike).groups.map(({ pattern }) => pattern)).toEqual(patterns);
});

test('forty tenants are one short source, mapped from the rows of them all', async () => {
  const tenants = await createTenants(numbered(40));
  await tenants.add('t_17', 3, sentDaysAgo(1));
  await tenants.add('t_33', 2, dead);
  const printed = await init(tenants.url);
  expect(Object.values(sourcesOf(uncomment(printed)))).toMatchObject([
    { table: 'outbox', members: { schemas: 't_*' }, replay: {} },
  ]);
  expect(printed.split('\n').length).toBeLessThan(80);
  expect(printed).not.toMatch(/t_\d\d\./);
  const members = await membersIn(printed);
  expect(members.map(({ member }) => member)).toEqual(numbered(40));
  expect(await figuresOf(members[32].settings)).toMatchObject({ dead: 2, sent: 0 });
  expect(await figuresOf(members[16].settings)).toMatchObject({ dead: 0, sent: 3 });
});

test("a bare --table, and a relay's query for one tenant, give the group; one named tenant stays alone", async () => {
  const { url } = await createTenants(numbered(3));
  const query = (table) =>
    initFromQuery(url, `select * from ${table} where status = 'pending' order by id limit 10`);
  for (const printed of [await init(url, 'outbox'), await query('t_02.outbox'), await query('outbox')])
    expect(Object.values(sourcesOf(printed))).toMatchObject([{ members: { schemas: 't_*' } }]);
  expect(Object.values(sourcesOf(await init(url, 't_02.outbox')))).toMatchObject([{ table: 't_02.outbox' }]);
});

test('a tenant whose table differs is no member', async () => {
  const tenants = await createTenants([...numbered(3), 't_legacy']);
  await tenants.sql`alter table t_legacy.outbox drop column last_error`;
  const members = await membersIn(await init(tenants.url));
  expect(members.map(({ member, settings }) => member ?? settings.table)).toEqual([
    ...numbered(3),
    't_legacy.outbox',
  ]);

  await tenants.sql`alter schema t_legacy rename to t_04`;
  const printed = await init(tenants.url);
  expect(Object.keys(sourcesOf(printed))).toHaveLength(4);
  expect(printed.replaceAll('\n## ', ' ')).toContain('t_* also matches t_04');
});

test("a library's tables in each schema are one group with its preset", async () => {
  const schemas = ['Shop 1', 'Shop 2', 'Shop 3'];
  const table =
    'outbox (id uuid primary key, aggregatetype text, aggregateid text, type text, payload jsonb)';
  const { url } = await createDatabase(
    schemas.map((one) => `create schema "${one}"; create table "${one}".${table};`).join(''),
  );
  const members = await membersIn(await init(url));
  expect(members.map(({ settings }) => settings.preset)).toEqual(['debezium', 'debezium', 'debezium']);
  expect(members.map(({ member }) => member)).toEqual(schemas);
});
