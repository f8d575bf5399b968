import { expect, test } from 'vitest';
import { listAudit } from '@/core/audit/list-audit';
import { verifyAudit } from '@/core/audit/verify-audit';
import { createContexts } from '@/test/support/context';
import { createDatabase } from '@/test/support/database';
import {
  approve,
  attachOrders,
  awaitOperation,
  dryRun,
  runOperation,
  skipsOf,
} from '@/test/support/operations';
import { dead, ordersMapping, ordersTable } from '@/test/support/orders';
import { listOperations } from './list-operations';
import { getReceipt } from './receipt/get-receipt';

test('an approved replay changes the previewed rows, and leaves a trail without their data', async () => {
  const app = await attachOrders();
  await app.orders.add(1200, { ...dead, payload: `'{"card": "in the payload"}'` });
  await app.orders.add(3, { status: "'sent'" });

  const done = await runOperation(app, {});

  expect(done).toMatchObject({
    status: 'completed',
    counts: { selected: 1200, applied: 1200, skipped: 0, unknown: 0 },
  });
  expect(await app.orders.statuses()).toEqual({ pending: 1200, sent: 3 });
  const trail = (await listAudit(app.viewer, { operation: done.id })).items.reverse();
  expect([...new Set(trail.map(({ action }) => action))]).toEqual([
    'operation.created',
    'operation.previewed',
    'operation.submitted',
    'operation.approved',
    'operation.started',
    'batch.applied',
    'operation.completed',
  ]);
  expect(
    trail
      .filter(({ action }) => action === 'batch.applied')
      .reduce((sum, { detail }) => sum + detail.rows, 0),
  ).toBe(1200);
  expect(JSON.stringify(trail)).not.toMatch(/in the payload|timeout/);
  expect((await verifyAudit(app.admin, {})).broken).toBeNull();
  expect((await listOperations(app.viewer, { source: 'orders', message: '7' })).items).toMatchObject([
    { id: done.id },
  ]);
  expect((await listOperations(app.viewer, { source: 'orders', message: '1201' })).items).toEqual([]);
});

test('rows that changed, went or died after the dry run are not touched', async () => {
  const app = await attachOrders();
  const { sql, add } = app.orders;
  await add(5, dead);
  const previewed = await dryRun(app, {});
  await sql`update outbox set last_error = 'another' where id = 1`;
  await sql`delete from outbox where id = 2`;
  await add(2, dead);

  const done = await awaitOperation(app, await approve(app, previewed), 'completed');

  expect(done.counts).toEqual({ selected: 5, applied: 3, skipped: 2, unknown: 0 });
  expect((await sql`select id::int from outbox where status = 'dead' order by 1`.values()).flat()).toEqual([
    1, 6, 7,
  ]);
  expect(await skipsOf(app, done)).toEqual({
    'Changed since the dry run': ['1'],
    'No longer in the table': ['2'],
  });
  expect((await getReceipt(app.viewer, done)).newlyMatching).toBe(2);
});

test('a row that violates a constraint or is vetoed is skipped, and the rest go on', async () => {
  const app = await attachOrders();
  await app.orders.add(300, dead);
  await app.orders.sql.unsafe(`
    alter table outbox add constraint not_77 check (id <> 77 or status = 'dead');
    create function veto() returns trigger language plpgsql as 'begin return case when old.id = 5 then null else new end; end';
    create trigger veto before update on outbox for each row execute function veto();
    create function late() returns trigger language plpgsql as 'begin if new.id = 200 then raise ''too late''; end if; return null; end';
    create constraint trigger late after update on outbox deferrable initially deferred for each row execute function late();`);

  const done = await runOperation(app, {});

  expect(done.counts).toEqual({ selected: 300, applied: 297, skipped: 3, unknown: 0 });
  expect(await skipsOf(app, done)).toEqual({
    'Left as it was by a trigger or a function': ['5'],
    'new row for relation "outbox" violates check constraint "not_77"': ['77'],
    'too late': ['200'],
  });
});

test('a locked row is tried again later, and no later row of its aggregate overtakes it', async () => {
  const app = await attachOrders();
  const { sql, add, statuses } = app.orders;
  await add(400, { ...dead, aggregate_id: 'n % 4' });
  const previewed = await dryRun(app, {});

  await sql.begin(async (locker) => {
    await locker`select from outbox where id = 5 for update`;
    await awaitOperation(app, await approve(app, previewed), ({ statusReason }) =>
      /locked/.test(statusReason),
    );
    expect(await statuses()).toEqual({ pending: 301, dead: 99 });
  });

  expect((await awaitOperation(app, previewed, 'completed')).counts.applied).toBe(400);
});

test('a row that stays locked is given up in the end', async () => {
  const app = await attachOrders();
  await app.orders.add(2, dead);
  await app.orders.sql.begin(async (locker) => {
    await locker`select from outbox where id = 2 for update`;
    const running = await approve(app, await dryRun(app, {}));
    await awaitOperation(app, running, ({ statusReason }) => /locked/.test(statusReason));
    app.advance(11 * 60_000);
    expect((await awaitOperation(app, running, 'completed')).counts).toMatchObject({
      applied: 1,
      skipped: 1,
    });
  });
});

test.each([
  ['inFlight', "'processing'", 0],
  ['retrying', "'pending'", 3],
  ['sent', "'sent'", 1],
])('a replay of %s rows makes them due now, and warns of duplicates', async (state, status, attempts) => {
  const app = await attachOrders();
  await app.orders.add(4, { status, attempt_count: attempts, next_attempt_at: "now() + interval '1 hour'" });
  await app.orders.add(1, dead);
  const previewed = await dryRun(app, { select: { state } });
  expect(previewed.preview.warnings).toContainEqual(expect.objectContaining({ code: 'duplicates' }));
  // As a relay that renews its lease would.
  if (state !== 'sent') await app.orders.sql`update outbox set headers = '{}' where id = 1`;

  await awaitOperation(app, await approve(app, previewed), 'completed');

  expect(
    await app.orders.sql`select from outbox where status = 'pending' and next_attempt_at <= now()`,
  ).toHaveLength(4);
});

const deadTable = `${ordersTable} create table dead (like outbox including all, replayed_at timestamptz);
  insert into dead (id, payload, status) select 100 + n, '{ "n" :  1.10 }', 'dead' from generate_series(1, 3) n;
  create function revive(bigint) returns void language sql as
    'with gone as (delete from dead where id = $1 returning *) insert into outbox (id, payload) select id, payload from gone';`;

test.each([
  ['move', { move: { values: ["status = 'pending'"] } }, 0],
  ['copy', { copy: { values: ["status = 'pending'"], omit: ['id'], set: ['replayed_at = now()'] } }, 3],
  ['call', { call: 'revive(id)' }, 0],
])('a replay by %s brings rows from a table of their own', async (_, replay, left) => {
  const { url, sql } = await createDatabase(deadTable);
  const states = { ...ordersMapping.states, dead: { table: 'dead', where: 'replayed_at is null' } };
  const app = await createContexts({ orders: { url, ...ordersMapping, states, replay } });

  const done = await runOperation(app, {});

  expect(done.counts.applied).toBe(3);
  expect((await sql`select payload::text from outbox where status = 'pending'`.values()).flat()).toEqual(
    Array(3).fill('{ "n" :  1.10 }'),
  );
  expect(await sql`select from dead`).toHaveLength(left);
  expect((await getReceipt(app.viewer, done)).outcomes).toMatchObject([{ outcome: 'waiting', count: 3 }]);
});

test('a missing grant fails the run with its cause, and changes nothing', async () => {
  const { sql, roleUrl } = await createDatabase(`${ordersTable} insert into outbox (status) values ('dead')`);
  const app = await createContexts({ orders: { url: await roleUrl('select on outbox'), ...ordersMapping } });

  const failed = await runOperation(app, {});

  expect(failed).toMatchObject({
    status: 'failed',
    statusReason: 'permission denied for table outbox',
    counts: { applied: 0, skipped: 1 },
  });
  expect(failed.preview.warnings).toMatchObject([
    {
      code: 'missing-privileges',
      message: expect.stringContaining(
        'GRANT UPDATE (status, attempt_count, next_attempt_at) ON public.outbox TO',
      ),
    },
  ]);
  expect(await sql`select from outbox where status = 'dead'`).toHaveLength(1);
});
