import { expect, test } from 'vitest';
import { hour, minute } from '@/contract/duration';
import { readOperationConditions } from '@/core/alerts/operation-conditions';
import { asSystem } from '@/core/context';
import { readHealth } from '@/core/health/read-health';
import { listOperations } from '@/core/operations/list-operations';
import { attachOrders, awaitOperation, ensureRunner } from '@/test/support/operations';
import { ordersMapping, sentDaysAgo } from '@/test/support/orders';
import { approveAutoReplay } from './approve-auto-replay';
import { listAutoReplay } from './list-auto-replay';
import { rulesOf } from './rules';
import { runRuleIfDue } from './run-auto-replay';
import { withdrawAutoReplay } from './withdraw-auto-replay';

const name = 'orders';
const refused = { status: "'dead'", last_error: "'connect ECONNREFUSED'" };
const rule = { q: 'error:ECONNREFUSED', every: '10m', mostTimes: 2 };

async function attach(ownRule = {}, settings = {}) {
  const contexts = await attachOrders({
    autoReplay: [{ ...rule, ...ownRule }],
    pace: { canary: 2, rowsPerSecond: null },
    ...settings,
  });
  const { orders, viewer, system } = contexts;
  ensureRunner(contexts);
  const read = async () => (await listAutoReplay(viewer, { name })).items[0];
  const { hash } = await read();
  const pendingIds = async () =>
    (await orders.sql`select id::int from outbox where status = 'pending' order by id`.values()).flat();
  return {
    ...contexts,
    read,
    hash,
    approve: () => approveAutoReplay(contexts.approver, { name, hash }),
    /** Lets the time pass, and returns the ids of the canary of the run that then starts, if one does. */
    async tick(afterMs = 0) {
      const { runs: before } = await read();
      contexts.advance(afterMs);
      const source = system.sources.get(name);
      await runRuleIfDue(asSystem(system, 'autoReplay'), source, rulesOf(system, source)[0]);
      const [run] = (await read()).runs;
      if (!run || run.id === before[0]?.id) return undefined;
      await awaitOperation(contexts, run, ({ canary, counts }) => canary > 0 && counts.applied === canary);
      return pendingIds();
    },
    /** Has the relay give every pending row this status, until the run has its result. */
    async relay(status) {
      const [run] = (await read()).runs;
      await expect
        .poll(async () => {
          await orders.sql`update outbox set status = ${status}, published_at = now() where status = 'pending'`;
          const [{ following }] =
            await contexts.storeSql`select finished_at is null or follow_at is not null as following from operations where id = ${run.id}`;
          return following;
        })
        .toBe(false);
      return awaitOperation(contexts, run, () => true);
    },
    codes: async () => (await readHealth(viewer, name)).findings.map(({ code }) => code),
  };
}

test('through an outage it tries the least-tried rows, backs off and pages nobody; then it delivers all', async () => {
  const app = await attach();
  await app.orders.add(5, refused);
  await app.orders.add(1, { ...refused, last_error: "'bad schema'" });
  expect(await app.tick()).toBeUndefined();
  expect(await app.codes()).toEqual(['auto-replay-unapproved']);
  await app.approve();

  expect(await app.tick()).toEqual([1, 2]);
  expect(await app.relay('dead')).toMatchObject({
    status: 'cancelled',
    result: 'failed',
    counts: { selected: 5, applied: 2 },
    unacknowledged: false,
  });
  expect(await app.tick(11 * minute)).toBeUndefined();
  expect(await app.read()).toMatchObject({ status: 'backingOff', rows: { ready: 5 } });
  expect([await app.codes(), await readOperationConditions(app.system)]).toEqual([[], []]);
  expect((await listOperations(app.admin, { view: 'attention' })).items).toEqual([]);

  expect(await app.tick(11 * minute)).toEqual([3, 4]);
  expect(await app.relay('sent')).toMatchObject({
    result: 'succeeded',
    requestedBy: 'system:autoReplay',
    counts: { applied: 5 },
  });
  expect(await app.orders.statuses()).toEqual({ sent: 5, dead: 1 });
  expect(await app.tick(11 * minute)).toBeUndefined();
  expect(await app.read()).toMatchObject({ status: 'active', runs: { length: 2 } });
});

test('a message is taken `mostTimes` times, also under a new key, and then a person is called', async () => {
  const replay = { move: { values: ordersMapping.replay.set, omit: ['id'] } };
  const app = await attach({}, { replay });
  await app.orders.add(1, refused);
  await app.approve();
  for (const id of [2, 3]) {
    expect(await app.tick(7 * hour)).toEqual([id]);
    await app.relay('dead');
  }
  expect(await app.tick(7 * hour)).toBeUndefined();
  expect((await readHealth(app.viewer, name)).findings).toMatchObject([
    {
      code: 'auto-replay-gave-up',
      severity: 'critical',
      message: expect.stringContaining('1 row is dead after 2 automatic replays'),
    },
  ]);

  await app.orders.sql`delete from outbox`;
  await app.tick(11 * minute);
  expect(await app.codes()).toEqual([]);
});

test("no row goes out of its aggregate's order, and a run takes `mostRows` at most", async () => {
  const app = await attach({ mostRows: 3 });
  const add = (aggregate, columns) => app.orders.add(1, { ...columns, aggregate_id: `'${aggregate}'` });
  await add('behind another cause', { ...refused, last_error: "'bad schema'" });
  await add('behind another cause', refused);
  await add('overtaken', refused);
  await add('overtaken', sentDaysAgo(0));
  for (const aggregate of ['a', 'a', 'a', 'b']) await add(aggregate, refused);
  await app.approve();

  expect(await app.tick()).toEqual([5, 8]);
  const { counts, preview } = await app.relay('sent');
  expect(counts).toMatchObject({ selected: 3, applied: 3 });
  expect(preview.leftOut.map(({ label }) => label).sort()).toEqual([
    'A newer event of its aggregate is sent already',
    'An earlier event of its aggregate stays dead',
    'Beyond `mostRows`, so a later run takes it',
  ]);
  expect(
    (await app.orders.sql`select id::int from outbox where status = 'dead' order by id`.values()).flat(),
  ).toEqual([1, 2, 3, 7]);
  expect((await app.read()).problem).toContain('2 dead rows would go out of order');
});

test('an approval ends when it is withdrawn, or when the rule is edited', async () => {
  const app = await attach();
  await app.orders.add(3, refused);
  await expect(approveAutoReplay(app.operator, { name, hash: app.hash })).rejects.toMatchObject({
    code: 'forbidden',
  });
  await app.approve();
  await app.tick();
  const { items } = await withdrawAutoReplay(app.operator, { name, hash: app.hash });
  expect(items).toMatchObject([{ status: 'awaitingApproval', runs: [{ status: 'cancelled' }] }]);

  await app.approve();
  const edited = await app.restart({
    orders: { ...app.orders.source, autoReplay: [{ ...rule, mostTimes: 9 }] },
  });
  expect((await listAutoReplay(edited.viewer, { name })).items[0].status).toBe('awaitingApproval');
  await expect(approveAutoReplay(edited.approver, { name, hash: app.hash })).rejects.toThrow(
    'has changed since you read it',
  );
});

test.each([
  [{ relay: { reads: 'wal' }, replay: { move: {} } }, {}, 'whether a canary was delivered'],
  [{ columns: { error: 'last_error' }, replay: { move: {} } }, {}, 'columns.messageId'],
  [{}, { q: 'colour:red' }, 'colour'],
])('a rule whose promises could not be kept is not approved: %j', async (settings, ownRule, reason) => {
  await expect((await attach(ownRule, settings)).approve()).rejects.toThrow(reason);
});
