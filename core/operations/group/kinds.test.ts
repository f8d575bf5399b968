import { expect, test } from 'vitest';
import { day } from '@/contract/duration';
import { approveAutoReplay } from '@/core/auto-replay/approve-auto-replay';
import { listAutoReplay } from '@/core/auto-replay/list-auto-replay';
import { runAutoReplay } from '@/core/auto-replay/run-auto-replay';
import { withdrawAutoReplay } from '@/core/auto-replay/withdraw-auto-replay';
import { readHealth } from '@/core/health/read-health';
import { getReceipt } from '@/core/operations/receipt/get-receipt';
import { startOperation } from '@/core/operations/start-operation';
import { approvePolicy } from '@/core/retention/approve-policy';
import { downloadArchive } from '@/core/retention/archives/download-archive';
import { findArchived } from '@/core/retention/archives/find-archived';
import { listArchives } from '@/core/retention/archives/list-archives';
import { tidyArchives } from '@/core/retention/archives/tidy-archives';
import { getForecast } from '@/core/retention/get-forecast';
import { getHoldMatches } from '@/core/retention/get-hold-matches';
import { liftHold } from '@/core/retention/lift-hold';
import { listRetention } from '@/core/retention/list-retention';
import { placeHold } from '@/core/retention/place-hold';
import { runPolicyNow } from '@/core/retention/run-policy-now';
import { createContexts } from '@/test/support/context';
import { searchDump } from '@/test/support/dump';
import { attachTenants, createTenants } from '@/test/support/groups';
import {
  approve,
  approveRetention,
  awaitOperation,
  dryRun,
  ensureRunner,
  runOperation,
  textOf,
} from '@/test/support/operations';
import { createOrders, dead, ordersMapping, sentDaysAgo } from '@/test/support/orders';

const name = 'tenants';
const source = name;
const schemas = ['t_1', 't_2'];
const old = { ...sentDaysAgo(10), aggregate_id: "'order-' || n" };
const purge = { source, kind: 'purge', select: { olderThan: '7d' } };
const allStatuses = (tenants, among = schemas) => Promise.all(among.map(tenants.statuses));
const runPolicy = ({ system }) => runPolicyNow(system, name, new AbortController().signal, () => undefined);

test("a purge spares the group's hold in every member, and its archive is searched and restored as one", async () => {
  const contexts = await attachTenants(schemas);
  const { tenants, approver, viewer, operator } = contexts;
  for (const schema of schemas) await tenants.add(schema, 3, old);
  const hold = await placeHold(approver, { name, aggregate: 'order-2', reason: 'a dispute' });
  await placeHold(approver, { name: 'tenants.t_2', aggregate: 'order-3', reason: 'another' });
  expect((await getHoldMatches(approver, { name, hold: hold.id })).rows).toMatchObject({
    value: 2,
    quality: 'exact',
  });
  expect((await listRetention(viewer, {})).items).toMatchObject([
    { source, holds: [{ id: hold.id }, { placedIn: 'tenants.t_2' }] },
  ]);

  const purged = await runOperation(contexts, purge);
  expect(purged).toMatchObject({
    result: 'succeeded',
    counts: { applied: 3 },
    undo: { kind: 'restore', unavailable: null },
  });
  expect(await allStatuses(tenants)).toEqual([{ sent: 1 }, { sent: 2 }]);
  expect((await listArchives(viewer, { name })).items).toMatchObject([
    { operation: { id: purged.id }, rows: 3 },
  ]);
  expect(
    (await textOf(await downloadArchive(approver, { id: purged.id }))).match(/"member":"t_\d"/g),
  ).toHaveLength(3);

  const idsFound = async (search) =>
    (await findArchived(operator, { name, ...search })).items.map(({ id }) => id);
  expect(await idsFound({ find: 'order-1' })).toEqual(['t_1:1', 't_2:1']);
  expect(await idsFound({ find: 't_2:1' })).toEqual(['t_2:1']);
  const first = await findArchived(operator, { name, q: 'type:OrderPaid', limit: 2 });
  const rest = await idsFound({ q: 'type:OrderPaid', cursor: first.nextCursor });
  expect([...first.items.map(({ id }) => id), ...rest].sort()).toEqual(['t_1:1', 't_1:3', 't_2:1']);

  const restore = (select) => runOperation(contexts, { source, kind: 'restore', select });
  expect(
    (await restore({ operation: first.items[0].operation, ids: [first.items[0].id] })).counts.applied,
  ).toBe(1);
  expect((await restore({ operation: purged.id })).counts.applied).toBe(2);
  expect(await allStatuses(tenants)).toEqual([{ sent: 3 }, { sent: 3 }]);

  await liftHold(approver, { name, id: hold.id, reason: 'settled' });
  expect((await dryRun(contexts, purge)).counts.selected).toBe(5);
});

test("a group's hold protects a member's table under another name, and no other table", async () => {
  const [tenants, orders] = [await createTenants(schemas), await createOrders()];
  await tenants.add('t_1', 2, old);
  await orders.add(2, old);
  const alias = { ...ordersMapping, url: tenants.url, table: 't_1.outbox' };
  const contexts = await createContexts({ tenants: tenants.source, alias, orders: orders.source });
  await placeHold(contexts.approver, { name, reason: 'an audit' });
  expect((await dryRun(contexts, { ...purge, source: 'alias' })).counts.selected).toBe(0);
  expect((await dryRun(contexts, { ...purge, source: 'orders' })).counts.selected).toBe(2);
});

test('one approved policy purges every member, later ones too, and expires their archives', async () => {
  const contexts = await attachTenants(schemas, { retention: { keep: '7d', keepArchive: '30d' } });
  const { tenants, system, viewer, approver } = contexts;
  for (const schema of schemas) await tenants.add(schema, 2, old);
  const unapproved = async () =>
    (await readHealth(system, name)).findings.filter(({ code }) => code === 'policy-unapproved');
  expect(await unapproved()).toHaveLength(1);
  expect((await getForecast(viewer, { name })).items).toMatchObject([
    { rows: { value: 4, quality: 'exact' } },
  ]);
  await expect(approvePolicy(approver, { name: 'tenants.t_1', hash: 'any' })).rejects.toThrow(
    'Name tenants instead',
  );
  await approveRetention(contexts);

  await tenants.addTenant('t_3');
  await tenants.add('t_3', 2, old);
  await system.registry.refresh();
  expect(await runPolicy(contexts)).toMatchObject({
    outcome: 'completed',
    operations: [{ source, counts: { applied: 6 } }],
  });
  expect(await allStatuses(tenants, [...schemas, 't_3'])).toEqual([{}, {}, {}]);
  expect((await listRetention(viewer, {})).items).toMatchObject([
    { policy: { status: 'active' }, lastPurge: { rows: 6 } },
  ]);

  contexts.advance(31 * day);
  await tidyArchives(system, new AbortController().signal);
  expect((await listArchives(viewer, { name })).items).toEqual([]);
});

test('a policy that could not reach a member purges the others, and does not count as working', async () => {
  const contexts = await attachTenants(schemas, { retention: { keep: '7d' } });
  await contexts.tenants.add('t_2', 2, old);
  await approveRetention(contexts);
  await contexts.tenants.sql`drop table t_1.outbox`;
  expect(await runPolicy(contexts)).toMatchObject({
    outcome: 'failed',
    operations: [{ counts: { applied: 2 } }],
  });
  const [{ policy }] = (await listRetention(contexts.viewer, {})).items;
  expect(policy).toMatchObject({
    status: 'failing',
    problem: expect.stringContaining('It did not finish in t_1.'),
  });
});

test("a policy covers a shard that is added, and not another database under a shard's name", async () => {
  const [eu, us, other] = [await createOrders(), await createOrders(), await createOrders()];
  for (const shard of [us, other]) await shard.add(2, old);
  const config = (urls) => ({ tenants: { ...ordersMapping, retention: { keep: '7d' }, members: { urls } } });
  const contexts = await createContexts(config({ eu: eu.url }));
  await approveRetention(contexts);

  await runPolicy(await contexts.restart(config({ us: us.url, eu: eu.url })));
  expect(await us.statuses()).toEqual({});
  const moved = await contexts.restart(config({ us: other.url, eu: eu.url }));
  await runPolicy(moved);
  expect(await other.statuses()).toEqual({ sent: 2 });
  expect((await listRetention(moved.viewer, {})).items[0].policy.status).toBe('awaitingApproval');
});

test('an edit patches rows in several members, and a recall takes a replay back', async () => {
  const contexts = await attachTenants(schemas, { allow: ['edit'] });
  const { tenants, operator } = contexts;
  for (const schema of schemas) await tenants.add(schema, 2, { ...dead, payload: `'{"v":1}'` });
  const select = { ids: ['t_1:1', 't_2:1'] };
  await expect(
    startOperation(operator, { source, kind: 'edit', select, change: { payload: '{}' } }),
  ).rejects.toThrow('is for one row');
  const first = await dryRun(contexts, {
    source,
    kind: 'edit',
    select,
    change: { patch: [{ op: 'replace', path: '/v', value: 2 }] },
  });
  const edited = await runOperation(contexts, { source, kind: 'edit', select, change: { sameAs: first.id } });
  expect(edited).toMatchObject({ counts: { applied: 2 }, change: first.change });
  expect(first.change).not.toBeNull();
  expect((await tenants.sql`select payload::text from t_2.outbox order by id`.values()).flat()).toEqual([
    '{"v":2}',
    '{"v":1}',
  ]);

  const replayed = await runOperation(contexts, { source });
  await runOperation(contexts, { source, kind: 'recall', select: { operation: replayed.id } });
  expect(await allStatuses(tenants)).toEqual([
    { pending: 1, dead: 1 },
    { pending: 1, dead: 1 },
  ]);
});

test('an erasure takes a person out of every member, and out of what the group has stored', async () => {
  const contexts = await attachTenants([...schemas, 't_3'], { allow: ['erase'] });
  const { tenants, viewer, system } = contexts;
  const payload = `'{"email":"zelda@example.com","name":"Zelda Quixley"}'`;
  await tenants.add('t_1', 1, { ...old, payload });
  await tenants.add('t_2', 1, { ...dead, payload });
  await tenants.add('t_2', 1, dead);
  const q = 'payload.email:zelda@example.com';
  await runOperation(contexts, purge, { reason: 'Quixley asked' });
  const stored = () => searchDump(system.config.store, /zelda|quixley/i);
  expect(await stored()).not.toEqual([]);

  const previewed = await dryRun(contexts, { source, kind: 'erase', select: { q } });
  expect(previewed.preview.erasure).toMatchObject({ rows: 1, copies: 1 });
  await approve(contexts, previewed, { reason: 'Quixley asked again' });
  expect(await awaitOperation(contexts, previewed, 'completed')).toMatchObject({ result: 'succeeded' });
  expect((await getReceipt(viewer, { id: previewed.id })).certificate.erased).toMatchObject({
    rows: 1,
    copies: 1,
  });
  expect(await tenants.statuses('t_2')).toEqual({ dead: 1 });
  await expect.poll(stored).toEqual([]);

  await tenants.sql`drop table t_3.outbox`;
  expect(await dryRun(contexts, { source, kind: 'erase', select: { q } })).toMatchObject({
    status: 'failed',
    statusReason: expect.stringMatching(/^t_3: The dry run failed/),
  });
});

test('a rule of automatic replay is approved once, runs in later members too, and is withdrawn from all', async () => {
  const contexts = await attachTenants(schemas, { autoReplay: [{ q: 'error:timeout', every: '10m' }] });
  const { tenants, system, viewer, approver, storeSql } = contexts;
  await tenants.add('t_1', 1, dead);
  const read = async () => (await listAutoReplay(viewer, { name })).items[0];
  const { hash } = await read();
  const { findings } = await readHealth(system, name);
  expect(findings.filter(({ code }) => code === 'auto-replay-unapproved')).toHaveLength(1);
  await approveAutoReplay(approver, { name, hash });
  await tenants.addTenant('t_3');
  await tenants.add('t_3', 1, dead);
  await system.registry.refresh();

  ensureRunner(contexts);
  contexts.run(runAutoReplay);
  await expect.poll(() => allStatuses(tenants, ['t_1', 't_3'])).toEqual([{ pending: 1 }, { pending: 1 }]);
  expect(await read()).toMatchObject({ status: 'active', rows: { ready: 2 }, runs: [{}, {}] });

  await withdrawAutoReplay(approver, { name, hash, reason: 'enough' });
  expect(await storeSql`select from policies`).toHaveLength(0);
  expect((await read()).runs.map(({ status }) => status)).toEqual(['cancelled', 'cancelled']);
});

test('sent messages are corrected, and resent from the archive, in every member', async () => {
  const contexts = await attachTenants(schemas, { allow: ['correct'] });
  const { tenants } = contexts;
  for (const schema of schemas) await tenants.add(schema, 1, { ...old, payload: `'{"v":1}'` });
  const select = { state: 'sent', q: 'type:OrderPaid' };
  const change = { patch: [{ op: 'replace', path: '/v', value: 2 }] };
  await runOperation(contexts, { source, kind: 'correct', select, change });
  expect(await allStatuses(tenants)).toEqual(schemas.map(() => ({ sent: 1, pending: 1 })));

  await runOperation(contexts, purge);
  const resent = await runOperation(contexts, { source, select: { ...select, archived: true } });
  expect(resent).toMatchObject({ counts: { applied: 2 }, preview: { fromArchive: 2 } });
  expect(await allStatuses(tenants)).toEqual(schemas.map(() => ({ pending: 2 })));
});
