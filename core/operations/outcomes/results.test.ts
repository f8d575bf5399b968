import { expect, test } from 'vitest';
import { day, minute } from '@/contract/duration';
import { evaluateAlerts } from '@/core/alerts/evaluate-alerts';
import { listAudit } from '@/core/audit/list-audit';
import { acknowledgeOperation } from '@/core/operations/decisions/acknowledge-operation';
import { cancelOperation } from '@/core/operations/decisions/cancel-operation';
import { rejectOperation } from '@/core/operations/decisions/reject-operation';
import { resumeOperation } from '@/core/operations/decisions/resume-operation';
import { submitOperation } from '@/core/operations/decisions/submit-operation';
import { listOperations } from '@/core/operations/list-operations';
import { downloadReceipt } from '@/core/operations/receipt/download-receipt';
import { getReceipt } from '@/core/operations/receipt/get-receipt';
import { repeat } from '@/core/repeat';
import {
  approve,
  attachOrders,
  awaitOperation,
  dryRun,
  runOperation,
  textOf,
} from '@/test/support/operations';
import { dead } from '@/test/support/orders';

const relay = ({ orders }, verdict) =>
  orders.sql.unsafe(
    `update outbox set status = ${verdict}, published_at = now(), last_error = 'HTTP 422 for ' || id where status = 'pending'`,
  );
const startRelay = (app, verdict) =>
  app.run((context, signal) => repeat(context, 20, signal, () => relay(app, verdict)));
const withResult = (app, operation, wanted) =>
  awaitOperation(app, operation, ({ result }) => result === wanted);
const attention = async (context) =>
  (await listOperations(context, { view: 'attention' })).items.map(({ id }) => id);

/** Past the time for which a receipt is shared between its readers. */
async function receiptOf(app, { id }) {
  await app.storeSql`delete from reports`;
  return getReceipt(app.viewer, { id });
}
const countsOf = async (app, operation) =>
  Object.fromEntries(
    (await receiptOf(app, operation)).outcomes.map(({ outcome, count }) => [outcome, count]),
  );

async function replay(rows, overrides, settings) {
  const app = await attachOrders(overrides, settings);
  await app.orders.add(rows, dead);
  return { app, replayed: await runOperation(app, {}) };
}

test.each([
  ["'sent'", 'succeeded'],
  ["'dead'", 'failed'],
  ["case when id = 1 then 'dead' else 'sent' end", 'partial'],
])('a replay whose rows become %s has the result %s, with nobody looking', async (verdict, result) => {
  const { app, replayed } = await replay(10);
  expect(replayed).toMatchObject({ status: 'completed', result: 'waiting' });

  await relay(app, verdict);

  await withResult(app, replayed, result);
  expect(await attention(app.viewer)).toEqual(result === 'succeeded' ? [] : [replayed.id]);
  expect(await textOf(await downloadReceipt(app.viewer, { id: replayed.id, format: 'markdown' }))).toMatch(
    /\*\*Result:\*\* (Succeeded|Failed|Partly succeeded)/,
  );
});

test('a failed replay is announced with its requester, until someone acknowledges it', async () => {
  const { app, replayed } = await replay(
    3,
    {},
    { alerts: { receivers: { chat: { slack: 'http://127.0.0.1/unused' } } } },
  );
  await relay(app, "'dead'");
  await withResult(app, replayed, 'failed');

  await evaluateAlerts(app.system);
  await acknowledgeOperation(app.operator, { id: replayed.id });
  await evaluateAlerts(app.system);

  const notices = (await app.storeSql`select notice from notices order by sequence`).map(
    ({ notice }) => notice,
  );
  expect(notices.filter(({ kind }) => kind === 'result')).toMatchObject([
    {
      status: 'firing',
      result: 'failed',
      message: expect.stringMatching(/operator@example.com.*3 of them not delivered/),
    },
    { status: 'resolved' },
  ]);
  expect(await attention(app.viewer)).toEqual([]);
});

test("a rejection needs its requester's attention, and nobody else's", async () => {
  const app = await attachOrders();
  await app.orders.add(1, dead);
  const { id } = await dryRun(app, {});
  await submitOperation(app.operator, { id, reason: 'a test' });
  await rejectOperation(app.approver, { id });

  expect([await attention(app.operator), await attention(app.approver)]).toEqual([[id], []]);
});

test('no later replay or purge changes a receipt, which links to them and opens with the source down', async () => {
  const { app, replayed } = await replay(10);
  await relay(app, "'dead'");

  const second = await runOperation(app, {});
  await relay(app, "'sent'");
  await runOperation(app, { kind: 'purge', select: { q: 'type:OrderPaid' } });
  await app.orders.sql`drop table outbox`;

  expect(await receiptOf(app, replayed)).toMatchObject({
    result: 'failed',
    reading: 'final',
    outcomes: [
      { outcome: 'deadAgain', count: 10, details: [{ label: expect.stringContaining('HTTP 422') }] },
    ],
    later: [{ id: second.id, kind: 'replay', rows: 10 }],
  });
  expect(await countsOf(app, second)).toEqual({ delivered: 10 });
  expect(await textOf(await downloadReceipt(app.viewer, { id: replayed.id }))).toContain(
    '1,deadAgain,HTTP 422',
  );
  expect(await attention(app.viewer), 'its rows were taken again').toEqual([]);
});

test('a receipt that is still being followed opens with the source down, and says so', async () => {
  const { app, replayed } = await replay(2);
  await app.orders.sql`alter table outbox rename to away`;

  expect(await receiptOf(app, replayed)).toMatchObject({
    reading: 'following',
    problem: expect.stringContaining('does not exist'),
    outcomes: [{ outcome: 'waiting', count: 2 }],
  });
});

test.each([
  ['recall', (id) => ({ operation: id }), { recalled: 5 }],
  ['discard', () => ({ state: 'pending' }), { gone: 5 }],
])(
  'rows that a %s takes before the relay does are neither dead again nor delivered',
  async (kind, select, counts) => {
    const { app, replayed } = await replay(5, { discard: undefined, relay: { deletesOnSuccess: true } });

    await runOperation(app, { kind, select: select(replayed.id) });

    expect(await countsOf(app, replayed)).toEqual(counts);
    await withResult(app, replayed, 'failed');
  },
);

test.each([
  ['the table was truncated', 'truncate outbox', {}],
  [
    'the relay also deletes what fails',
    'delete from outbox',
    { unavailable: { delivery: 'It deletes what fails again' } },
  ],
])('a vanished row is not delivered where %s', async (_, statement, overrides) => {
  const { app, replayed } = await replay(3, { relay: { deletesOnSuccess: true }, ...overrides });
  await app.orders.sql.unsafe(statement);

  await withResult(app, replayed, 'failed');
  expect(await countsOf(app, replayed)).toEqual({ gone: 3 });
});

test('a vanished row that is in the table of dead rows under a new key is dead again, and the others are delivered', async () => {
  const app = await attachOrders({
    states: { pending: 'true', dead: { table: 'dead_letters' } },
    relay: { deletesOnSuccess: true },
    replay: { move: { omit: ['id'] } },
  });
  await app.orders.sql.unsafe(`
    create table dead_letters (like outbox including all);
    alter table dead_letters alter id restart with 100;
    insert into dead_letters (last_error) select 'timeout' from generate_series(1, 3)`);
  const replayed = await runOperation(app, {});

  await app.orders.sql.unsafe(`
    insert into dead_letters (message_id, last_error) select message_id, 'HTTP 401' from outbox where id = 1;
    delete from outbox`);

  expect(await countsOf(app, replayed)).toEqual({ delivered: 2, deadAgain: 1 });
});

test('following ends after a day, and what comes later is not its doing', async () => {
  const { app, replayed } = await replay(2);
  app.advance(day);
  // A reading that is being recorded as the clock jumps puts the next one a minute later.
  await app.storeSql`select from operations where id = ${replayed.id} for update`;
  app.advance(minute);
  await withResult(app, replayed, 'failed');
  await relay(app, "'sent'");

  expect(await receiptOf(app, replayed)).toMatchObject({
    reading: 'final',
    outcomes: [{ outcome: 'waiting', count: 2 }],
  });
});

test("the inbox's answers are stored, the CSV says which rows it lacks, and those can be resent", async () => {
  const inboxes = { billing: { table: 'inbox', messageId: 'message_id', expects: 'id <> 5' } };
  const app = await attachOrders({ inboxes });
  await app.orders.add(5, dead);
  await app.orders.sql`create table inbox as select message_id from outbox where id <= 2`;
  const replayed = await runOperation(app, {});
  await relay(app, "'sent'");
  const before = await receiptOf(app, replayed);
  const csv = await textOf(await downloadReceipt(app.viewer, { id: replayed.id }));

  await runOperation(app, {
    select: { state: 'sent', receipt: { operation: replayed.id, rows: 'unconsumed' } },
  });

  expect(before).toMatchObject({
    consumed: [{ inbox: 'billing', count: 2 }],
    lacking: [{ inbox: 'billing', count: 2 }],
  });
  expect(csv.split('\n').filter((line) => line.endsWith('billing'))).toEqual([
    '3,delivered,,,billing',
    '4,delivered,,,billing',
  ]);
  expect(
    (await app.orders.sql`select id from outbox where status = 'pending' order by 1`.values()).flat(),
  ).toEqual(['3', '4']);
  await app.orders.sql`insert into inbox select message_id from outbox where id > 2`;
  expect(await receiptOf(app, replayed)).toMatchObject({ reading: 'final', consumed: before.consumed });
});

test('a cancelled run calls the rows that it never reached "not run" in the audit log too', async () => {
  const app = await attachOrders();
  await app.orders.add(20, dead);
  const { id } = await approve(app, await dryRun(app, {}), { rowsPerSecond: 0.001 });
  await awaitOperation(app, { id }, ({ counts }) => counts.applied === 1);

  expect(await cancelOperation(app.operator, { id })).toMatchObject({ notRun: 19 });
  const { items } = await listAudit(app.viewer, { action: 'operation.cancelled' });
  expect(items[0].detail).toMatchObject({ applied: 1, skipped: 0, notRun: 19 });
});

test('the canary is made of applied rows, however many are skipped before them', async () => {
  const app = await attachOrders();
  await app.orders.add(2000, dead);
  const previewed = await dryRun(app, {});
  await app.orders.sql`update outbox set status = 'sent' where id <= 1000`;
  startRelay(app, "'dead'");

  const stopped = await awaitOperation(app, await approve(app, previewed, { canary: 20 }), 'paused');

  expect(stopped).toMatchObject({ result: 'failed', stop: 'canary', counts: { applied: 20, skipped: 1000 } });
  expect(stopped.statusReason).toMatch(/^20 of 20 canary rows died again/);
});

test('a canary that is the whole selection is judged, and the override is on record', async () => {
  const app = await attachOrders();
  await app.orders.add(55, dead);
  startRelay(app, "'dead'");
  const { id, status, statusReason } = await runOperation(app, {}, { canary: 100 });
  expect([status, statusReason]).toEqual([
    'paused',
    expect.stringMatching(/^55 of 55 canary rows died again/),
  ]);

  await resumeOperation(app.operator, { id });

  await awaitOperation(app, { id }, ({ status, result }) => status === 'completed' && result === 'failed');
  const { items } = await listAudit(app.viewer, { action: 'operation.resumed' });
  expect(items).toMatchObject([{ actor: 'operator@example.com', detail: { stop: 'canary' } }]);
});

test('a canary is proposed for any larger replay, and a submit that names none gets none', async () => {
  const app = await attachOrders();
  await app.orders.add(55, dead);
  const { id, preview } = await dryRun(app, {});

  expect(preview).toMatchObject({ proposedCanary: 20, suggestedPace: { canary: 0 } });
  expect((await submitOperation(app.operator, { id, reason: 'a test' })).canary).toBe(0);
});
