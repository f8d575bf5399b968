import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { joinMemberId, splitMemberId } from '@/contract/member-id';
import { narrowerScope } from '@/contract/roles';
import { listCapabilities } from '@/core/operations/list-capabilities';
import { parseConfig } from '@/server/config/load-config';
import { createContexts } from '@/test/support/context';
import { createTenants } from '@/test/support/groups';
import { createOrders, ordersTable } from '@/test/support/orders';

const namesOf = ({ sources }) => [...sources.keys()];
const backlogOf = ({ sources }, name) => sources.get(name).outbox.changes.backlog(100);

test('each matching schema with the table is a member, and new ones are found', async () => {
  const odd = `t_O'Neil "x".y`;
  const tenants = await createTenants(['t_10', 't_2', odd, 'tx3']);
  await tenants.sql`create schema t_empty`;
  await tenants.add('t_2', 2);
  await tenants.add(odd, 3);
  const { system } = await createContexts({ tenants: tenants.source });
  expect(namesOf(system)).toEqual(['tenants.t_2', 'tenants.t_10', `tenants.${odd}`]);
  expect(await Promise.all(namesOf(system).map((name) => backlogOf(system, name)))).toEqual([2, 0, 3]);

  const kept = system.sources.get('tenants.t_2');
  await tenants.addTenant('t_3');
  await tenants.sql`drop schema t_10 cascade`;
  await system.registry.refresh();
  expect(system.groups.get('tenants').members.map(({ member }) => member)).toEqual(['t_2', 't_3', odd]);
  expect(system.sources.get('tenants.t_2')).toBe(kept);
});

test("names resolve in the member's schema, and a dropped table is not replaced by the one in public", async () => {
  const tenants = await createTenants(['t_1', 't_2'], { where: 'id in (select id from chosen)' });
  await tenants.sql.unsafe(`${ordersTable} insert into outbox default values;
    create table chosen as select 1 as id; create table t_1.chosen as select generate_series(1, 2) as id`);
  await tenants.add('t_1', 5);
  const { system } = await createContexts({ tenants: tenants.source });
  await tenants.sql`drop table t_2.outbox`;
  await system.registry.refresh();
  expect(await backlogOf(system, 'tenants.t_1')).toBe(2);
  await expect(backlogOf(system, 'tenants.t_2')).rejects.toThrow('Table "t_2".outbox does not exist');
});

test('shards are members, alone or with their schemas, and one that is down keeps those it had', async () => {
  const [eu, us, orders] = [
    await createTenants(['t_1']),
    await createTenants(['t_1', 't_2']),
    await createOrders(),
  ];
  const { url: _url, ...mapping } = eu.source;
  const config = (usUrl) => ({
    both: { ...mapping, members: { schemas: 't_?', urls: { eu: eu.url, us: usUrl } } },
    shards: { ...mapping, members: { urls: { one: orders.url } } },
  });
  const { system, replica } = await createContexts(config(us.url));
  const names = ['both.eu.t_1', 'both.us.t_1', 'both.us.t_2', 'shards.one'];
  expect(namesOf(system)).toEqual(names);

  const restarted = await replica(config(us.url.replace(us.name, 'missing')));
  expect(namesOf(restarted)).toEqual(names);
  expect(restarted.groups.get('both').problems).toEqual([
    expect.stringContaining('shard us could not be listed'),
  ]);
});

test("a preset reads each member's own schema", async () => {
  const tenants = await createTenants([]);
  await tenants.sql`create schema t_1 create table _private_jobs (id int)`;
  const { system } = await createContexts({
    jobs: { url: tenants.url, preset: 'graphile-worker', members: { schemas: 't_*' } },
  });
  const { settings } = system.sources.get('jobs.t_1');
  expect(settings.table).toBe('"t_1"."_private_jobs"');
  expect(settings.columns.type).toContain('from "t_1"._private_tasks');
  expect(JSON.stringify(settings)).not.toContain('<member>');
});

test('a pattern that matches nothing, or too much, says so', async () => {
  const tenants = await createTenants(['t_1']);
  const { system } = await createContexts({ tenants: tenants.source });
  const check = (overrides) =>
    system.registry.check({ tenants: { ...system.config.sources.tenants, ...overrides } });
  expect(await check({})).toEqual([]);
  expect(await check({ members: { schemas: 't_%' } })).toEqual([
    expect.stringContaining('No schema matches t_%.'),
  ]);
  expect(await check({ table: 'events' })).toEqual([expect.stringContaining("has the group's table")]);

  for (const from of [2, 1002])
    await tenants.sql.unsafe(`do $$ begin for n in ${from}..${from + 999} loop
      execute format('create schema t_%s create view outbox as select', n); end loop; end $$`);
  await system.registry.refresh();
  expect(namesOf(system)).toEqual(['tenants.t_1']);
  expect(system.groups.get('tenants').problems).toEqual([
    expect.stringContaining('matches 2,001 tables, and a group can have 2,000'),
  ]);
});

test.each([
  [{ 'g.t_1': { table: 'outbox' } }, 'sources.g.t_1: a member of the group g could have this name too'],
  [{ g: { table: 'shop.outbox', members: { schemas: 't_*' } } }, 'sources.g.table: names a schema'],
  [{ g: { table: 'outbox', members: {} } }, 'sources.g.members: expected schemas, urls or both'],
  [{ g: { table: 'outbox', members: { schemas: '*' }, url: undefined } }, 'sources.g.url: is missing'],
])('%j is a config error', (written, message) => {
  const all = { g: { table: 'outbox', members: { schemas: 't_*' } }, ...written };
  const sources = Object.fromEntries(
    Object.entries(all).map(([name, source]) => [name, { url: 'postgres://127.0.0.1/unused', ...source }]),
  );
  expect(() => parseConfig(stringify({ sources }), 'test.yaml')).toThrow(message);
});

test('a role on a group covers its members, and one on a member covers no other', async () => {
  const tenants = await createTenants(['t_1', 't_2']);
  const { viewer } = await createContexts({ tenants: tenants.source });
  const ask = (sources, name) =>
    listCapabilities({ ...viewer, actor: { ...viewer.actor, sources } }, { name });
  expect((await ask(['tenants'], 'tenants.t_2')).items).not.toEqual([]);
  for (const name of ['tenants.t_2', 'tenants'])
    await expect(ask(['tenants.t_1'], name)).rejects.toMatchObject({ code: 'not-found' });

  const [onGroup, onMember] = [['tenants'], ['tenants.t_1']].map((sources) => ({ role: 'viewer', sources }));
  const groupOf = (name) => viewer.sources.get(name)?.group;
  expect(narrowerScope(onGroup, onMember, groupOf)).toEqual({ ...onMember, sourceRoles: {} });
  expect(narrowerScope(onMember, onGroup, groupOf)).toEqual({ ...onMember, sourceRoles: {} });
});

test('a renamed group takes its members along', async () => {
  const tenants = await createTenants(['t_1']);
  const { system, replica } = await createContexts({ tenants: tenants.source });
  const renamed = await replica({ shops: { ...tenants.source, renamedFrom: 'tenants' } });
  expect(renamed.sources.get('shops.t_1').id).toBe(system.sources.get('tenants.t_1').id);
});

test("a group's message id gives back its member and its id, whatever they hold", () => {
  expect(joinMemberId('t_07', '1042')).toBe('t_07:1042');
  expect(splitMemberId(joinMemberId('a:b%3A', 'c:d'))).toEqual({ member: 'a:b%3A', id: 'c:d' });
  expect(splitMemberId('1042')).toBeUndefined();
});
