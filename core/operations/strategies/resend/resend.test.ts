import { expect, test } from 'vitest';
import { getDrift } from '@/core/operations/receipt/get-drift';
import { getReceipt } from '@/core/operations/receipt/get-receipt';
import { startOperation } from '@/core/operations/start-operation';
import { expireArchives } from '@/core/retention/archives/expire-archives';
import { createDatabase } from '@/test/support/database';
import {
  approve,
  approveRetention,
  attachOrders,
  awaitOperation,
  dryRun,
  runOperation,
  skipsOf,
} from '@/test/support/operations';
import { ordersMapping, sentDaysAgo } from '@/test/support/orders';
import { attach } from '@/test/support/triage';

const q = 'type:OrderPaid sent:>2020-01-01';
const resend = { select: { state: 'sent', archived: true, q } };
const purge = (app, ...ids) => runOperation(app, { kind: 'purge', select: { ids: ids.map(String) } });
const restore = (app, { id }, ids) => runOperation(app, { kind: 'restore', select: { operation: id, ids } });
const leftOutOf = ({ preview }) =>
  Object.fromEntries(preview.leftOut.map(({ label, count }) => [label, count]));

/** Twelve sent rows, of which the last has another type. `writes` has each insert and update, in order. */
async function sentOrders(overrides) {
  const app = await attachOrders(overrides);
  const { sql, add } = app.orders;
  await add(12, {
    ...sentDaysAgo(9),
    aggregate_id: "'order-' || n % 2",
    event_type: "case when n < 12 then 'OrderPaid' else 'OrderShipped' end",
    payload: `('{"n":  ' || n || '.10, "password": "hunter2"}')::json`,
  });
  await sql.unsafe(`create table originals as select * from outbox;
    create table writes (n serial, verb text, message_id uuid, status text);
    create function log() returns trigger language plpgsql as $$
      begin insert into writes (verb, message_id, status) values (tg_op, new.message_id, new.status); return null; end $$;
    create trigger log after insert or update on outbox for each row execute function log()`);
  const writes = async () =>
    (
      await sql`select id || ' ' || verb || ' ' || writes.status from writes join originals using (message_id) order by n`.values()
    ).flat();
  const pending = async () =>
    (
      await sql`select originals.id::int from outbox join originals using (message_id)
      where outbox.status = 'pending' and outbox.payload::text = originals.payload::text order by outbox.id`.values()
    ).flat();
  return { ...app, writes, pending };
}

test('one resend takes table and archive in order, each message once, and a recall takes it back', async () => {
  const app = await sentOrders();
  const { sql } = app.orders;
  await restore(app, await purge(app, 10, 2, 12, 3, 5), ['2', '3', '5']);
  await purge(app, 1, 2, 4);
  await sql`update outbox set status = 'dead' where id = 5`;
  await sql`delete from writes`;

  const partial = await dryRun(app, { select: { state: 'sent', q } });
  expect(partial.counts.selected).toBe(6);
  expect(partial.preview.warnings).toContainEqual(expect.objectContaining({ code: 'archived', count: 4 }));

  const whole = await dryRun(app, resend);
  expect(whole).toMatchObject({
    counts: { selected: 10 },
    archiveProgress: { read: 2, left: 0 },
    preview: { fromArchive: 4, byType: [{ label: 'OrderPaid', count: 10 }] },
  });
  expect(whole.preview.warnings.map(({ code }) => code)).not.toContain('archived');
  expect(leftOutOf(whole)).toEqual({
    'A second copy of a message that is selected': 2,
    'Its message is in the table again': 1,
  });
  expect(whole.preview.samples.map(({ id, effect }) => `${id} ${effect}`).slice(1, 3)).toEqual([
    '2 Inserted into public.outbox from the archive',
    '3 Updated in place',
  ]);
  expect(whole.preview.samples[0].changes).toContainEqual({
    column: 'status',
    before: 'sent',
    after: 'pending',
  });
  expect(await getDrift(app.viewer, whole)).toMatchObject({ unchanged: 10, changed: 0, newlyMatching: 0 });

  await approve(app, whole, { canary: 2 });
  await awaitOperation(app, whole, ({ counts }) => counts.applied === 2);
  expect(await app.writes()).toEqual(['1 INSERT pending', '2 INSERT pending']);
  await sql`update outbox set status = 'sent' where status = 'pending'`;
  await awaitOperation(app, whole, 'completed');
  expect(await app.pending()).toEqual([3, 4, 6, 7, 8, 9, 10, 11]);
  expect(
    (await app.writes())
      .slice(4)
      .map((write) => write.replace(' pending', ''))
      .join(),
  ).toBe('3 UPDATE,4 INSERT,6 UPDATE,7 UPDATE,8 UPDATE,9 UPDATE,10 INSERT,11 UPDATE');

  const recall = await runOperation(app, { kind: 'recall', select: { operation: whole.id } });
  expect(recall.counts).toMatchObject({ applied: 8 });
  expect((await sql`select id::int from outbox where status = 'sent' order by 1`.values()).flat()).toEqual([
    1, 2, 3, 6, 7, 8, 9, 11,
  ]);
  expect(await app.pending()).toEqual([]);
  await awaitOperation(app, whole, ({ result }) => result === 'partial');
  expect((await getReceipt(app.viewer, whole)).outcomes).toMatchObject([
    { outcome: 'delivered', count: 2 },
    { outcome: 'recalled', count: 8 },
  ]);
  expect(await app.storeSql`select from gathered_rows`).toHaveLength(0);
});

test('a replay that draws new keys draws them in order, and a second resend does not repeat the first', async () => {
  const move = { values: ["status = 'pending'", 'published_at = null'], omit: ['id'] };
  const app = await sentOrders({ replay: { move } });
  await purge(app, 10, 9, 1);
  await purge(app, 2, 4, 11);
  const [first, second] = [await dryRun(app, resend), await dryRun(app, resend)];

  await awaitOperation(app, await approve(app, first), 'completed');
  await awaitOperation(app, await approve(app, second), 'completed');

  expect(await app.pending()).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]);
  expect(await app.writes()).toHaveLength(11);
  expect((await skipsOf(app, second))['Its message is in the table again']).toContain('1');
  await runOperation(app, { kind: 'recall', select: { operation: first.id } });
  expect((await app.orders.sql`select id::int from outbox order by 1`.values()).flat()).toEqual([
    3, 5, 6, 7, 8, 12,
  ]);
});

test('rows of a table of sent messages go back to the queue, in the order of a composite key', async () => {
  const { url, sql } = await createDatabase(`
    create table queue (position serial primary key, tenant text, n int, tries int default 0);
    create table done (tenant text, n int, tries int, primary key (tenant, n));
    insert into done select 'a', n, 3 from generate_series(-2, 11) n`);
  const states = { pending: 'true', sent: { table: 'done' } };
  const app = await attach({
    url,
    writable: true,
    table: 'queue',
    states,
    replay: { move: {}, from: { sent: { move: {} } } },
  });
  await purge(app, ...[10, -1, 9, 2].map((n) => JSON.stringify(['a', String(n)])));

  await runOperation(app, { select: { state: 'sent', archived: true } });

  const queued = await sql`select n from queue order by position`.values();
  expect(queued.flat()).toEqual(Array.from({ length: 14 }, (_, index) => index - 2));
});

test('a replay by a function is handed the archived rows too, and long values arrive whole', async () => {
  const app = await sentOrders({ replay: { call: 'revive(id)' } });
  await app.orders.sql.unsafe(`create function revive(bigint) returns void language sql as $$
      update outbox set status = 'pending' where id = $1 $$;
    update outbox set payload = to_json((select string_agg(md5(n::text), '') from generate_series(1, 40000) n)) where id = 1;
    update originals set payload = (select payload from outbox where id = 1) where id = 1`);
  await purge(app, 1, 2);
  await runOperation(app, resend);
  expect(await app.pending()).toHaveLength(11);
});

test('an archived row waits behind a locked row of its aggregate, and its archive does not expire meanwhile', async () => {
  const app = await sentOrders({ retention: { keep: '900d', keepArchive: '1m' } });
  await purge(app, 2, 3);
  const previewed = await dryRun(app, resend);
  await approveRetention(app);
  app.advance(120_000);
  await expireArchives(app.system, app.system.sources.get('orders'), new AbortController().signal);

  await app.orders.sql.begin(async (transaction) => {
    await transaction`select from outbox where id = 1 for update`;
    await approve(app, previewed);
    await expect.poll(app.pending).toEqual([2, 4, 6, 8, 10]);
  });
  await awaitOperation(app, previewed, 'completed');
  expect(await app.pending()).toHaveLength(11);
});

test('a renamed column must be named, a key that is taken is left alone, and a damaged chunk is told of', async () => {
  const { payload, ...columns } = ordersMapping.columns;
  const app = await sentOrders({ columns });
  await purge(app, 1, 2);
  const damaged = await purge(app, 3);
  await app.storeSql`update archive_chunks set data = set_byte(data, 20, get_byte(data, 20) # 1)
    where batch_id in (select id from batches where operation_id = ${damaged.id})`;
  await app.orders.add(1, { id: 2 });
  await app.storeSql`update archive_chunks set index = null`;
  await app.orders.sql`alter table outbox rename payload to body`;
  // The console reads the catalog anew once a statement has failed, or after a while.
  await dryRun(app, resend).catch(() => undefined);

  expect((await dryRun(app, resend)).columnProblems).toMatchObject([
    { column: 'payload', problem: 'missing' },
  ]);
  const done = await runOperation(app, { select: { ...resend.select, columns: { payload: 'body' } } });

  expect(leftOutOf(done)).toEqual({ 'Its key now belongs to another message': 1 });
  expect(done.preview.warnings).toContainEqual(
    expect.objectContaining({ code: 'archive-damaged', count: 1 }),
  );
  expect(await app.orders.sql`select status, body::text from outbox where id = 1`).toEqual([
    { status: 'pending', body: '{"n":  1.10, "password": "hunter2"}' },
  ]);
});

test('a restore takes a filter, within one purge or across all; and what cannot be done is refused', async () => {
  const app = await sentOrders();
  const first = await purge(app, 1, 2, 3, 4);
  const select = { q: 'aggregate:order-1' };
  expect(
    (await runOperation(app, { kind: 'restore', select: { ...select, operation: first.id } })).counts.applied,
  ).toBe(2);
  await purge(app, 1, 3, 5, 6);
  const all = await runOperation(app, { kind: 'restore', select });
  expect([all.counts.applied, leftOutOf(all)]).toEqual([
    3,
    { 'An earlier copy of a row that is selected': 2 },
  ]);
  expect((await app.orders.sql`select id::int from outbox where id < 7 order by 1`.values()).flat()).toEqual([
    1, 3, 5,
  ]);

  for (const [request, message] of [
    [{ kind: 'replay', select: { archived: true } }, 'select.archived'],
    [{ kind: 'purge', select: { state: 'sent', archived: true, q } }, 'select.archived'],
    [{ kind: 'replay', select: { ...resend.select, leaveOutOvertaken: true } }, 'cannot go with `archived`'],
    [{ kind: 'replay', select: { ...resend.select, q: 'payload.password:hunter2' } }, 'is masked'],
    [{ kind: 'restore', select: { q: 'payload.password:hunter2' } }, 'is masked'],
    [{ kind: 'restore', select: {} }, 'needs the operation'],
    [{ kind: 'restore', select: { state: 'dead', q } }, 'no rows that were purged as dead'],
  ])
    await expect(startOperation(app.operator, { source: 'orders', ...request })).rejects.toThrow(message);
});
