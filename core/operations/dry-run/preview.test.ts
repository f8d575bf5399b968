import { expect, test } from 'vitest';
import { limits } from '@/contract/limits';
import { readCapabilities } from '@/core/operations/capabilities';
import { cancelOperation } from '@/core/operations/decisions/cancel-operation';
import { submitOperation } from '@/core/operations/decisions/submit-operation';
import { getDrift } from '@/core/operations/receipt/get-drift';
import { startOperation } from '@/core/operations/start-operation';
import { causeOf } from '@/core/triage/causes/cause-of';
import { createContexts } from '@/test/support/context';
import { watchSource } from '@/test/support/health';
import { attachOrders, dryRun, runOperation } from '@/test/support/operations';
import { createOrders, dead, ordersMapping, sentDaysAgo } from '@/test/support/orders';

const warningsOf = ({ preview }) =>
  Object.fromEntries(preview.warnings.map(({ code, count }) => [code, count]));

test('a dry run shows counts, breakdowns, samples and SQL', async () => {
  const app = await attachOrders();
  await app.orders.add(30, { ...dead, occurred_at: "now() - interval '2 days'" });
  await app.orders.add(1200, { ...dead, event_type: "'OrderShipped'", last_error: "'HTTP 503'" });

  const { counts, preview } = await dryRun(app, {});

  expect(counts.selected).toBe(1230);
  expect(preview).toMatchObject({
    quality: 'exact',
    byType: [
      { label: 'OrderShipped', count: 1200 },
      { label: 'OrderPaid', count: 30 },
    ],
    byCause: [{ label: 'HTTP 503', count: 1200 }, { count: 30 }],
    byAge: [
      { label: 'Under 1 hour', count: 1200 },
      { label: '1 to 7 days', count: 30 },
    ],
    suggestedPace: { rowsPerSecond: 500, canary: 20 },
    expectedSeconds: 3,
  });
  expect(preview.samples[0]).toMatchObject({
    id: '1',
    changes: [
      { column: 'status', before: 'dead', after: 'pending' },
      { column: 'attempt_count', before: '5', after: '0' },
      { column: 'next_attempt_at', before: null, after: expect.stringMatching(/^\d{4}-/) },
    ],
  });
  expect(preview.sql.join('\n')).toContain(`set "status" = ('pending')`);
});

test.each(['replay', 'discard', 'purge'])(
  'the dry run of a %s leaves every row unchanged and unlocked',
  async (kind) => {
    const app = await attachOrders();
    const { sql, add } = app.orders;
    await add(20, kind === 'purge' ? sentDaysAgo(9) : dead);
    // A lock, even one that is released again, leaves its transaction in xmax.
    const snapshot = () =>
      sql`select xmin::text, xmax::text, ctid::text, outbox::text from outbox order by id`.values();
    const before = await snapshot();

    const { counts } = await dryRun(app, { kind, select: kind === 'purge' ? { olderThan: '7d' } : {} });

    expect(counts.selected).toBe(20);
    expect(await snapshot()).toEqual(before);
  },
);

test('ids, filter, cause and age must all hold, and what is left out is counted', async () => {
  const app = await attachOrders();
  await app.orders.add(6, {
    ...dead,
    aggregate_id: 'n % 2',
    last_error: "case when n < 5 then 'HTTP 503' else 'HTTP 401' end",
    occurred_at: "now() - n * interval '1 day'",
  });
  const selected = async (select) => (await dryRun(app, { select })).preview.samples.map(({ id }) => id);
  const { id: cause } = causeOf(app.system.sources.get('orders').settings, 'HTTP 503');

  expect(await selected({ cause, q: 'aggregate:1' })).toEqual(['1', '3']);
  expect(await selected({ cause, olderThan: '60h' })).toEqual(['3', '4']);
  expect(await selected({ cause: 'no such cause' })).toEqual([]);
  const { counts, preview } = await dryRun(app, { select: { ids: ['2', '2', '99'] } });
  expect([counts.selected, preview.leftOut]).toMatchObject([1, [{ count: 1 }]]);
});

test('it warns of overtaken rows, and can leave them out', async () => {
  const app = await attachOrders();
  await app.orders.add(1, { status: "'sent'", aggregate_id: "'3'" });
  await app.orders.add(3, { ...dead, aggregate_id: 'n' });
  await app.orders.add(1, { status: "'sent'", aggregate_id: "'2'" });

  expect(warningsOf(await dryRun(app, {}))).toEqual({ overtaken: 1 });
  const without = await dryRun(app, { select: { leaveOutOvertaken: true } });
  expect(without.preview.samples.map(({ id }) => id)).toEqual(['2', '4']);
  expect(without.preview.leftOut).toEqual([
    { label: 'A newer event of its aggregate is sent already', count: 1 },
  ]);
  expect(await getDrift(app.viewer, without)).toMatchObject({ unchanged: 2, changed: 0, newlyMatching: 0 });
});

test('overtaken goes by the type of the aggregate too, and by any sequence that can be ordered', async () => {
  const columns = { ...ordersMapping.columns, aggregateType: 'event_type', sequence: 'message_id' };
  const app = await attachOrders({ columns });
  const add = (status, type, place) =>
    app.orders.add(1, {
      status,
      aggregate_id: "'1'",
      event_type: type,
      message_id: `repeat('${place}', 32)::uuid`,
    });
  for (const type of ["'a'", "'b'", 'null']) await add("'dead'", type, 5);
  await add("'sent'", "'a'", 1);
  await add("'sent'", "'a'", 9);
  await add("'sent'", "'b'", 1);
  await add("'sent'", 'null', 9);

  const previews = await Promise.all([dryRun(app, {}), dryRun(app, { select: { ids: ['1', '2'] } })]);

  expect(previews.map((preview) => warningsOf(preview).overtaken)).toEqual([2, 1]);
});

test("it warns of earlier replays, other open operations, triggers and the mapping's own risks", async () => {
  const app = await attachOrders({ warnings: { replay: ['Consumers are not idempotent.'] } });
  const { sql, add } = app.orders;
  await add(5, dead);
  await runOperation(app, { select: { ids: ['1', '2'] } });
  await sql`update outbox set status = 'dead'`;
  const other = await dryRun(app, { kind: 'discard', select: { ids: ['3', '4', '5'] } });
  await submitOperation(app.operator, { id: other.id, reason: 'hopeless' });
  await sql.unsafe(
    `create trigger quiet before update on outbox for each row execute function suppress_redundant_updates_trigger()`,
  );

  expect(warningsOf(await dryRun(app, {}))).toEqual({
    'replayed-before': 2,
    'in-other-operation': 3,
    triggers: 1,
    mapping: undefined,
  });
});

test('it warns of a relay that is not running', async () => {
  const orders = await createOrders();
  await orders.add(1, dead);
  await orders.add(1, { occurred_at: "now() - interval '1 hour'" });
  const app = await watchSource(orders.source);
  await app.finding('relay-stopped');

  expect(warningsOf(await dryRun(app, {}))).toHaveProperty('relay-stopped');
});

test('an approver sees what has changed since the preview', async () => {
  const app = await attachOrders();
  await app.orders.add(5, dead);
  const previewed = await dryRun(app, {});
  await app.orders.sql`update outbox set status = case id when 1 then 'sent' else status end where id <= 2`;
  await app.orders.add(4, dead);

  expect(await getDrift(app.viewer, previewed)).toMatchObject({ unchanged: 3, changed: 2, newlyMatching: 4 });
});

test('samples are masked', async () => {
  const app = await attachOrders({ discard: undefined });
  await app.orders.add(1, {
    ...dead,
    payload: `'{"password": "hunter2", "total": 1.10}'`,
    last_error: "'amqp://relay:hunter2@broker.invalid'",
  });

  const text = JSON.stringify(await dryRun(app, { kind: 'discard' }));

  expect(text).toContain('1.10');
  expect(text).not.toContain('hunter2');
});

test('a request that could never run is refused at once, with its cause', async () => {
  const app = await attachOrders();
  const refusal = (request) =>
    startOperation(app.operator, { source: 'orders', kind: 'replay', ...request }).catch(
      ({ code, message }) => `${code}: ${message}`,
    );

  expect(await refusal({ select: { ids: ['seven'] } })).toMatch(/^invalid-input: select.ids: .*bigint/);
  expect(await refusal({ select: { ids: [] } })).toMatch(/^invalid-input: select.ids/);
  expect(await refusal({ select: { q: 'attempts:>' } })).toMatch(/^invalid-input/);
  expect(await refusal({ select: { id: '1' } })).toMatch(/^invalid-input: select: .*id/);
  expect(await refusal({ kind: 'purge' })).toMatch(/^invalid-input: select: a purge needs/);
  expect(await refusal({ kind: 'purge', select: { state: 'pending', olderThan: '1d' } })).toMatch(
    /^not-supported: .*not ones that are pending/,
  );
  expect(
    await refusal({ kind: 'purge', select: { state: 'dead', olderThan: '1d' }, archive: false }),
  ).toMatch(/^invalid-input: archive/);
  expect(await refusal({ kind: 'restore' })).toMatch(/^invalid-input: select.operation/);
});

test('a fragment that cannot run fails the dry run', async () => {
  const app = await attachOrders({ replay: { set: ['status = no_such_column'] } });
  expect(await dryRun(app, {})).toMatchObject({
    status: 'failed',
    statusReason: expect.stringContaining('no_such_column'),
  });
});

test('a read-only source refuses, and names the config and the grant that would enable a replay', async () => {
  const orders = await createOrders();
  const url = await orders.roleUrl('select on outbox');
  const app = await createContexts({ orders: { ...orders.source, url, writable: false, replay: undefined } });

  await expect(startOperation(app.operator, { source: 'orders', kind: 'replay' })).rejects.toThrow(
    'writable: true',
  );
  expect((await readCapabilities(app.system.sources.get('orders')))[0]).toMatchObject({
    kind: 'replay',
    state: 'dead',
    yaml: expect.stringMatching(/^writable: true\nreplay:\n {2}set:/),
    grant: expect.stringMatching(/^GRANT UPDATE \(status, .*\) ON public.outbox TO role_/),
  });
});

test('drift works just after a column that the mapping does not name is dropped', async () => {
  const app = await attachOrders();
  await app.orders.sql`alter table outbox add note text`;
  await app.orders.add(3, dead);
  const { id } = await dryRun(app, {});

  await app.orders.sql`alter table outbox drop note`;
  expect(await getDrift(app.viewer, { id })).toMatchObject({ newlyMatching: 0 });
});

test('one person can have only so many unfinished dry runs', async () => {
  const app = await attachOrders();
  const start = (person) => startOperation(person, { source: 'orders', kind: 'replay' });
  const started = [];
  while (started.length < limits.dryRunsAtOnce - 1) started.push(await start(app.operator));

  const ends = await Promise.allSettled([start(app.operator), start(app.operator), start(app.operator)]);
  expect(ends.map(({ reason }) => reason?.code).sort()).toEqual([
    'too-many-requests',
    'too-many-requests',
    undefined,
  ]);
  await start(app.admin);
  await cancelOperation(app.operator, { id: started[0].id, reason: 'To make room' });
  await start(app.operator);
});
