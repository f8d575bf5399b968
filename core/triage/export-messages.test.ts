import { expect, test } from 'vitest';
import { createDatabase, fixture } from '@/test/support/database';
import { createOrders, ordersMapping } from '@/test/support/orders';
import { attach, bytesOf } from '@/test/support/triage';
import { exportMessages } from './export-messages';

const name = 'orders';
const linesOf = async (download) =>
  String(await bytesOf(download))
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));

test('every awkward row exports exactly as NDJSON, and harmlessly as CSV', async () => {
  const { url, sql } = await createDatabase(fixture('awkward-rows.sql'));
  const { viewer } = await attach({ url, ...ordersMapping });
  const stored = await sql.begin(async (session) => {
    await session`set local timezone = 'UTC'`;
    return session`
      select id::text, payload::text, aggregate_id, event_type, occurred_at::text,
        replace(last_error, 'not-a-real-password', '[masked]') as last_error
      from outbox order by outbox.occurred_at, outbox.id`;
  });
  expect(await linesOf(await exportMessages(viewer, { name, state: 'dead' }))).toMatchObject(
    stored.map((columns) => ({ id: columns.id, state: 'dead', columns })),
  );

  const csv = String(
    await bytesOf(await exportMessages(viewer, { name, format: 'csv', ids: '["6","9007199254740993"]' })),
  );
  const [head, formulas, exact, end] = csv.split('\r\n');
  expect(head).toMatch(/^\ufeff"_id","_state","id","message_id","aggregate_id",/);
  expect(formulas).toContain(`"'=1+1","'@SUM(A1)",,,`);
  expect(formulas).toContain('"<!channel> ""quoted"", with a comma"');
  expect(exact).toContain('"{ ""a"":1,   ""a"":2, ""big"":1e400 }"');
  expect(end).toBe('');
});

test('an export follows the filter, holds long values whole, and keeps no transaction open while it waits', async () => {
  const orders = await createOrders();
  await orders.add(4300, { status: "'dead'", event_type: "case when n <= 4200 then 'A' end" });
  await orders.sql`update outbox set last_error = repeat('a ', 50000) || 'pwd=x' where id = 4100`;
  const { viewer } = await attach(orders.source);
  const start = (q = 'type:A') => exportMessages(viewer, { name, state: 'dead', q });

  await expect(start('type:')).rejects.toMatchObject({ code: 'invalid-input' });
  const [one, other] = [await start(), await start('id:1')];
  await expect(start()).rejects.toMatchObject({ code: 'too-many-requests' });
  expect(
    await orders.sql`select from pg_stat_activity where datname = ${orders.name} and state like 'idle in%'`,
  ).toHaveLength(0);

  const rows = await linesOf(one);
  expect(rows.map(({ id }) => Number(id))).toEqual(Array.from({ length: 4200 }, (_, index) => index + 1));
  expect(rows[4099].columns.last_error).toBe(`${'a '.repeat(50_000)}pwd=[masked]`);
  expect([await linesOf(await start('id:2')), await linesOf(other)]).toMatchObject([
    [{ id: '2' }],
    [{ id: '1' }],
  ]);
});
