import { expect, test } from 'vitest';
import { storeGroupReading } from '@/core/health/groups/group-readings';
import { sample } from '@/core/health/sampler/sample';
import { newSamplerState } from '@/core/health/sampler/state';
import { storeReadings } from '@/core/health/sampler/store-reading';
import { countMessages } from '@/core/triage/count-messages';
import { exportMessages } from '@/core/triage/export-messages';
import { findMessages } from '@/core/triage/find-messages';
import { getMessage } from '@/core/triage/get-message';
import { getMessageView } from '@/core/triage/get-message-view';
import { getTimeline } from '@/core/triage/get-timeline';
import { listCauses } from '@/core/triage/list-causes';
import { listMessages } from '@/core/triage/list-messages';
import { createContexts } from '@/test/support/context';
import { startProxy } from '@/test/support/freezing-proxy';
import { createTenants } from '@/test/support/groups';
import { dead, ordersMapping } from '@/test/support/orders';
import { bytesOf } from '@/test/support/triage';

async function attach(overrides = {}, schemas = ['t_1', 't_2', 't_3']) {
  const tenants = await createTenants(schemas, overrides);
  const app = await createContexts({ tenants: tenants.source });
  const call = (action, input) => action(app.viewer, { name: 'tenants', ...input });
  async function pages(input, action = listMessages) {
    const all = [];
    for (let cursor = undefined; cursor !== null; cursor = all.at(-1).nextCursor)
      all.push(await call(action, { ...input, cursor }));
    return all;
  }
  const ids = async (input, action) =>
    (await pages(input, action)).flatMap(({ items }) => items.map(({ id }) => id));
  return { ...app, tenants, call, pages, ids };
}

const createdAt = (seconds) => ({
  occurred_at: `timestamptz '2026-01-01' + (${seconds}) * interval '1 second'`,
});

test('pages have each row once, in the order of time across members, whatever their size', async () => {
  const app = await attach();
  await app.tenants.add('t_1', 9, { ...dead, ...createdAt('n * 3') });
  await app.tenants.add('t_2', 4, { ...dead, ...createdAt(6) });
  await app.tenants.add('t_3', 7, { ...dead, ...createdAt('20 - n') });
  const union = ['t_1', 't_2', 't_3'].map(
    (one) => `select '${one}' as member, id, occurred_at from ${one}.outbox`,
  );
  const rows = await app.tenants.sql.unsafe(`${union.join(' union all ')} order by 3, 1, 2`);
  const expected = rows.map(({ member, id }) => `${member}:${id}`);
  for (const limit of [1, 3, 20, 50]) {
    expect(await app.ids({ state: 'dead', limit })).toEqual(expected);
    expect(await app.ids({ state: 'dead', limit, direction: 'descending' })).toEqual(expected.toReversed());
  }
  expect((await app.pages({ state: 'dead', limit: 10 })).map(({ items }) => items.length)).toEqual([10, 10]);
  await expect(app.call(listMessages, { cursor: 'nonsense' })).rejects.toThrow(
    'is not a cursor of this list',
  );
});

test('members with no creation time, and a cursor too long for a URL, still page to the end', async () => {
  const schemas = Array.from({ length: 6 }, (_, n) => `t_${n}`);
  const { createdAt: _, ...columns } = ordersMapping.columns;
  const app = await attach({ columns, key: ['aggregate_id'] }, schemas);
  const longKey = "(select string_agg(md5(random()::text || n || m), '') from generate_series(1, 50) m)";
  for (const schema of schemas) await app.tenants.add(schema, 30, { aggregate_id: longKey });
  const ids = await app.ids({ limit: 25 });
  expect([ids.length, new Set(ids).size]).toEqual([180, 180]);

  const timed = await attach({ key: ['aggregate_id'] }, schemas);
  for (const schema of schemas)
    await timed.tenants.add(schema, 3, { aggregate_id: longKey, ...createdAt('n') });
  const pages = await timed.pages({ limit: 6 });
  expect(pages.map(({ items }) => items.length)).toEqual([6, 6, 6]);
  expect(pages[0].nextCursor).toMatch(/^kept\./);
  timed.advance(2 * 3_600_000);
  await expect(timed.call(listMessages, { cursor: pages[0].nextCursor })).rejects.toThrow('start again');
});

test('an id carries its member in a message, a timeline, a filter, a search and an export', async () => {
  const app = await attach({}, ['t_1', 't_:2']);
  await app.tenants.add('t_1', 2, { aggregate_id: "'one'" });
  await app.tenants.add('t_:2', 2, { aggregate_id: "'two'", payload: `'{"order": "A-77"}'` });
  expect(await app.call(getMessage, { id: 't_%3A2:1' })).toMatchObject({ id: 't_%3A2:1', aggregate: 'two' });
  expect((await app.call(getTimeline, { id: 't_1:2' })).items.map(({ id }) => id)).toEqual([
    't_1:1',
    't_1:2',
  ]);
  await expect(app.call(getMessage, { id: '1' })).rejects.toThrow('starts with its member');
  await expect(app.call(getMessage, { id: 't_9:1' })).rejects.toThrow('has no member t_9');

  expect(await app.ids({ q: 'id:"t_1:2"' })).toEqual(['t_1:2']);
  expect((await app.ids({ q: 'id:2' })).sort()).toEqual(['t_%3A2:2', 't_1:2']);
  expect((await app.call(listMessages, { q: 'id:"t_1:2"', state: 'dead' })).elsewhere).toMatchObject([
    { id: 't_1:2' },
  ]);
  expect(await app.ids({ find: 't_1:2' }, findMessages)).toEqual(['t_1:2']);
  expect((await app.ids({ find: 'A-77', in: 'contents' }, findMessages)).sort()).toEqual([
    't_%3A2:1',
    't_%3A2:2',
  ]);

  const exported = async (input) =>
    String(await bytesOf(await app.call(exportMessages, { format: 'csv', ...input })))
      .match(/^"t_[^"]*"/gm)
      .sort();
  expect(await exported({})).toHaveLength(4);
  expect(await exported({ ids: '["t_1:2", "t_%3A2:1"]' })).toEqual(['"t_%3A2:1"', '"t_1:2"']);
});

test('causes are merged, with the members that have most of each', async () => {
  const app = await attach();
  await app.tenants.add('t_1', 2, dead);
  await app.tenants.add('t_3', 5, dead);
  await app.tenants.add('t_3', 1, { ...dead, last_error: "'no such customer'" });
  const { items, ...causes } = await app.call(listCauses, {});
  expect(causes).toMatchObject({ rows: 8, quality: 'exact' });
  expect(items).toMatchObject([
    {
      count: 7,
      example: { id: expect.stringMatching(/^t_3:/) },
      members: {
        count: 2,
        largest: [
          { member: 't_3', count: 5 },
          { member: 't_1', count: 2 },
        ],
      },
    },
    { count: 1 },
  ]);
  expect(await app.ids({ state: 'dead', cause: items[0].id, limit: 2 })).toHaveLength(7);
});

test('a member that cannot be read is named in every answer, and its rows come once it can be', async () => {
  const app = await attach();
  for (const schema of ['t_1', 't_2', 't_3'])
    await app.tenants.add(schema, 3, { ...dead, aggregate_id: "'a-1'" });
  await app.tenants.sql`alter table t_1.outbox rename to away`;
  const unfinished = [{ members: ['t_1'] }];
  expect((await app.call(getMessageView, {})).fields).toContain('error');
  expect(await app.call(countMessages, {})).toMatchObject({
    value: 6,
    quality: 'atLeast',
    reason: expect.stringContaining('t_1'),
  });
  expect(await app.call(listCauses, {})).toMatchObject({ rows: 6, quality: 'atLeast', unfinished });
  expect(await app.call(findMessages, { find: 'a-1' })).toMatchObject({
    unfinished,
    notSearched: [expect.stringContaining('t_1')],
  });
  await expect(app.call(exportMessages, {})).rejects.toThrow(
    't_1 could not be read, so the export would be incomplete',
  );
  expect(await app.pages({})).toMatchObject([{ unfinished, items: { length: 6 } }]);

  const first = await app.call(listMessages, { limit: 4 });
  await app.tenants.sql`alter table t_1.away rename to outbox`;
  const second = await app.call(listMessages, { cursor: first.nextCursor });
  expect(new Set([...first.items, ...second.items].map(({ id }) => id)).size).toBe(9);
  expect(second).toMatchObject({ unfinished: [], nextCursor: null });
});

test('a search that runs out of time names the members that it did not finish, and goes on with them', async () => {
  const states = { ...ordersMapping.states, dead: "status = 'dead' and pg_sleep(0.06) is not null" };
  const schemas = Array.from({ length: 12 }, (_, n) => `t_${n}`);
  const app = await attach({ states, searchTimeout: '600ms' }, schemas);
  for (const schema of schemas) await app.tenants.add(schema, 1, dead);
  const pages = await app.pages({ state: 'dead' });
  expect(pages[0].unfinished).toContainEqual({
    members: expect.arrayContaining(['t_11']),
    reason: 'Time ran out.',
  });
  expect(pages.flatMap(({ items }) => items.map(({ id }) => id)).sort()).toEqual(
    schemas.map((one) => `${one}:1`).sort(),
  );
});

test('a shard that hangs is named, and holds up no row of the others', async () => {
  const tenants = await createTenants(['t_1', 't_2', 't_3'], { searchTimeout: '2s' });
  for (const schema of ['t_1', 't_2', 't_3']) await tenants.add(schema, 2, dead);
  const proxy = await startProxy(tenants.url);
  const members = { schemas: 't_*', urls: { eu: proxy.url, us: tenants.url } };
  const { viewer } = await createContexts({ tenants: { ...tenants.source, members } });
  proxy.frozen = true;
  const page = await listMessages(viewer, { name: 'tenants', state: 'dead' });
  expect(page.items.filter(({ id }) => id.startsWith('us.'))).toHaveLength(6);
  expect(page.unfinished.flatMap(({ members }) => members)).toEqual(['eu.t_1', 'eu.t_2', 'eu.t_3']);
});

test('when time is short, the members that last had such rows are read first', async () => {
  const states = { ...ordersMapping.states, dead: "status = 'dead' and (select pg_sleep(0.06)) is not null" };
  const schemas = Array.from({ length: 30 }, (_, n) => `t_${n}`);
  const app = await attach({ states, searchTimeout: '1s' }, schemas);
  for (const schema of schemas) await app.tenants.add(schema, schema === 't_29' ? 100 : 1, dead);
  const source = app.system.sources.get('tenants.t_29');
  const state = await sample(source, newSamplerState(source.settings), {
    at: Date.now(),
    kind: 'everything',
  });
  await storeReadings(app.system, [{ source, state }], new Date());
  await storeGroupReading(app.system, app.system.groups.get('tenants'));
  const { value, quality } = await app.call(countMessages, { state: 'dead' });
  expect([value >= 100, quality]).toEqual([true, 'atLeast']);
});
