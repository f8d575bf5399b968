import { expect, test } from 'vitest';
import { listCauses } from '@/core/triage/list-causes';
import { createContexts } from '@/test/support/context';
import {
  approve,
  attachOrders,
  awaitOperation,
  dryRun,
  ensureRunner,
  runOperation,
} from '@/test/support/operations';
import { createOrders, dead, ordersMapping, sentDaysAgo } from '@/test/support/orders';
import { approveOperation } from './decisions/approve-operation';
import { breakGlass } from './decisions/break-glass';
import { paceOperation } from './decisions/pace-operation';
import { submitOperation } from './decisions/submit-operation';
import { getOperation } from './get-operation';
import { getDrift } from './receipt/get-drift';
import { runOperations } from './runner/run-operations';

const poisoned = { attempt_count: 3, last_error: "'poison ' || n" };
const finish = async (app, previewed) => awaitOperation(app, await approve(app, previewed), 'completed');

test.each(['q', 'cause'])('rows that no longer match the %s are skipped, as the drift says', async (part) => {
  const app = await attachOrders({ discard: undefined });
  await app.orders.add(100, poisoned);
  const { items } = await listCauses(app.viewer, { name: 'orders', state: 'retrying' });
  const select = { state: 'retrying', [part]: part === 'q' ? 'error:poison' : items[0].id };
  const previewed = await dryRun(app, { kind: 'discard', select });
  await app.orders
    .sql`update outbox set attempt_count = 4, last_error = case when id <= 70 then 'timeout' else 'poison 7' end`;

  expect(await getDrift(app.viewer, previewed)).toMatchObject({ unchanged: 30, changed: 70 });
  expect((await finish(app, previewed)).counts).toMatchObject({ applied: 30, skipped: 70 });
  expect(await app.orders.sql`select from outbox where last_error = 'timeout'`).toHaveLength(70);
});

test.each([
  ['a truncate', 'truncate outbox restart identity', {}],
  ['a delete', 'delete from outbox; alter table outbox alter id restart', {}],
  [
    'a delete, with nothing mapped to tell them apart',
    'delete from outbox; alter table outbox alter id restart',
    { columns: {} },
  ],
])('new messages that get the frozen keys after %s are left alone', async (_, emptying, overrides) => {
  const app = await attachOrders({ discard: undefined, ...overrides });
  await app.orders.add(100);
  const previewed = await dryRun(app, { kind: 'discard', select: { state: 'pending' } });
  await app.orders.sql.unsafe(emptying);
  await app.orders.add(100);

  expect(await getDrift(app.viewer, previewed)).toMatchObject({ unchanged: 0 });
  expect(await finish(app, previewed)).toMatchObject({
    result: 'empty',
    counts: { applied: 0, skipped: 100 },
  });
  expect(await app.orders.statuses()).toEqual({ pending: 100 });
});

test('a row that is overtaken after the dry run is skipped, if the selection leaves those out', async () => {
  const app = await attachOrders();
  await app.orders.add(2, { ...dead, aggregate_id: 'n' });
  const previewed = await dryRun(app, { select: { leaveOutOvertaken: true } });
  await app.orders.add(1, { ...sentDaysAgo(0), aggregate_id: 1 });

  expect(await getDrift(app.viewer, previewed)).toMatchObject({ unchanged: 1, changed: 1 });
  expect((await finish(app, previewed)).counts).toMatchObject({ applied: 1, skipped: 1 });
});

test('a failing search for overtaken rows is a warning', async () => {
  const aggregate = "(100 / (case when status = 'sent' then id - id else 1 end))::text";
  const app = await attachOrders({ columns: { ...ordersMapping.columns, aggregate } });
  await app.orders.add(2, dead);
  await app.orders.add(1, sentDaysAgo(0));

  const { status, preview } = await dryRun(app, {});

  expect(status).toBe('previewed');
  expect(preview.warnings).toContainEqual({
    code: 'mapping',
    message: expect.stringMatching(/failed.*division by zero/),
  });
});

test("an option that sends the URL to another database voids a request, and that database's rows stay", async () => {
  const [orders, other] = await Promise.all([createOrders(), createOrders()]);
  for (const { add } of [orders, other]) await add(5, sentDaysAgo(9));
  const app = await createContexts({ orders: orders.source });
  const { id } = await dryRun(app, { kind: 'purge', select: { olderThan: '7d' } });
  await submitOperation(app.operator, { id, reason: 'a test', confirm: 'orders' });
  const restarted = await app.replica({
    orders: { ...orders.source, url: `${orders.url}?dbname=${other.name}` },
  });

  await expect(approveOperation({ ...restarted, actor: app.approver.actor }, { id })).rejects.toThrow(
    'another database',
  );
  expect(await other.statuses()).toEqual({ sent: 5 });
});

test.each([
  ['lacks the source', () => ({})],
  [
    'maps one more column',
    (source) => ({ orders: { ...source, columns: { ...source.columns, correlationId: 'id' } } }),
  ],
])(
  'a replica that %s leaves work alone while another can run it, and ends it after that',
  async (_, sourcesOf) => {
    const app = await attachOrders({}, { takeoverAfter: '2s' });
    await app.orders.add(30, dead);
    const first = await app.replica();
    const stopFirst = app.run(runOperations, first);
    const other = await app.replica(sourcesOf(app.orders.source));
    await expect.poll(() => app.storeSql`select from replicas`).toHaveLength(1);
    ensureRunner({ system: app.system, run: () => app.run(runOperations, other) });

    const waiting = await dryRun(app, {});
    const running = await approve(app, await dryRun(app, {}), { rowsPerSecond: 20 });

    expect((await awaitOperation(app, running, ['completed', 'failed'])).counts.applied).toBe(30);
    expect((await getOperation(app.viewer, waiting)).status).toBe('previewed');
    await stopFirst();
    await awaitOperation(app, waiting, 'expired');
  },
);

test('after broken glass the requester cannot go faster, as after an approval', async () => {
  const app = await attachOrders();
  await app.orders.add(100, dead);
  const { id } = await dryRun(app, {});
  await submitOperation(app.operator, { id, reason: 'a test', rowsPerSecond: 2 });
  await breakGlass(app.admin, { id, reason: 'a test' });

  await expect(paceOperation(app.operator, { id, rowsPerSecond: null })).rejects.toMatchObject({
    code: 'forbidden',
  });
});

test('the approver is shown the change as the config has it', async () => {
  const app = await attachOrders();
  await app.orders.add(1, dead);

  expect((await runOperation(app, {})).preview.change).toBe(
    "UPDATE public.outbox SET\n  status = 'pending',\n  attempt_count = 0,\n  next_attempt_at = now()",
  );
});
