import { expect, test } from 'vitest';
import { limits } from '@/contract/limits';
import { listAudit } from '@/core/audit/list-audit';
import { createDatabase, fixture } from '@/test/support/database';
import { createOrders, ordersMapping } from '@/test/support/orders';
import { attach, bytesOf } from '@/test/support/triage';
import { downloadPayload } from './download-payload';
import { getMessage } from './get-message';
import { getTimeline } from './get-timeline';
import { revealMessage } from './reveal-message';

const name = 'orders';

test('every awkward row opens with its exact payload', async () => {
  const { url, sql } = await createDatabase(fixture('awkward-rows.sql'));
  const { viewer } = await attach({ url, ...ordersMapping });
  for (const { error, ...row } of await sql`
    select id::text, payload::text, event_type as type, aggregate_id as aggregate, last_error as error from outbox`) {
    const message = await getMessage(viewer, { name, id: row.id, state: 'dead' });
    expect(message).toMatchObject({ ...row, state: 'dead', masked: row.id === '13' });
    expect(message.error?.text).toBe(error?.replace('not-a-real-password', '[masked]'));
  }
  await expect(getMessage(viewer, { name, id: 'abc' })).rejects.toMatchObject({ code: 'not-found' });
});

test('a binary payload is text where it is UTF-8, hex otherwise, and downloads as its bytes', async () => {
  const { url } = await createDatabase(String.raw`create table t (id int primary key, data bytea);
    insert into t values (1, '{"é":1.10,"pwd":1}'), (2, '\x00ff'), (3, convert_to('a' || repeat('é', 200000), 'UTF8'))`);
  const { viewer } = await attach({ url, table: 't', columns: { payload: 'data' } });
  const [text, binary, long] = await Promise.all(
    ['1', '2', '3'].map((id) => getMessage(viewer, { name, id })),
  );
  expect(text).toMatchObject({ payload: '{"é":1.10,"pwd":"[masked]"}', payloadForm: { encoding: 'utf8' } });
  expect(binary).toMatchObject({
    payload: '\\x00ff',
    payloadForm: { encoding: 'hex', bytes: 2, cut: false },
  });
  expect(long.payloadForm).toEqual({ encoding: 'utf8', bytes: 400_001, cut: true });
  expect([...(await bytesOf(await downloadPayload(viewer, { name, id: '2' })))]).toEqual([0, 255]);
});

test('a 50 MB payload, deep nesting and a 1 MB error are cut in the database; the download is whole', async () => {
  const orders = await createOrders();
  await orders.add(1, {
    payload: `('{"text":"' || repeat('0123456789', 5000000) || '","password":"x"}')::json`,
    last_error: "repeat('timeout ', 125000)",
  });
  await orders.add(1, { payload: "(repeat('[', 10000) || repeat(']', 10000))::json" });
  const { viewer, list } = await attach(orders.source);

  expect(JSON.stringify(await list({})).length).toBeLessThan(2000);
  const large = await getMessage(viewer, { name, id: '1' });
  expect([large.payload.length, large.error.text.length]).toEqual([limits.payloadShown, limits.valueShown]);
  expect(large.payloadForm).toEqual({ encoding: 'text', bytes: 50_000_026, cut: true });
  expect((await getMessage(viewer, { name, id: '2' })).payload).toHaveLength(20_000);
  const file = await bytesOf(await downloadPayload(viewer, { name, id: '1' }));
  expect([file.length, file.subarray(-25).toString()]).toEqual([50_000_033, '9","password":"[masked]"}']);
});

test('revealing takes the role and a reason, and is audited without the value', async () => {
  const orders = await createOrders({ masking: { reveal: 'approver' } });
  await orders.add(1, {
    payload: `'{"password":"hunter2"}'`,
    headers: `'{"authorization":"hunter2"}'`,
    aggregate_id: "'hunter2@example.com'",
  });
  const { viewer, operator, approver, list } = await attach(orders.source);
  const request = { name, id: '1', reason: 'Ticket 12' };

  expect(
    JSON.stringify([await getMessage(approver, request), await list({}), await getTimeline(viewer, request)]),
  ).not.toContain('hunter2');
  await expect(revealMessage(operator, request)).rejects.toMatchObject({ code: 'forbidden' });
  await expect(revealMessage(approver, { ...request, reason: ' ' })).rejects.toMatchObject({
    code: 'invalid-input',
  });
  expect(await revealMessage(approver, request)).toMatchObject({
    payload: '{"password":"hunter2"}',
    aggregate: 'hunter2@example.com',
    masked: false,
  });

  const { items } = await listAudit(viewer, { source: name });
  expect(items).toMatchObject([
    {
      action: 'message.revealed',
      actor: 'approver@example.com',
      reason: 'Ticket 12',
      detail: { message: '1' },
    },
    { action: 'request.refused', actor: 'operator@example.com' },
  ]);
  expect(JSON.stringify(items)).not.toContain('hunter2');
});

test('the link to a trace is filled in from the row, or left out', async () => {
  const orders = await createOrders({
    traceUrl: 'https://traces.example/{traceId}?tenant={payload.tenant.id}',
  });
  const headers = `'{"traceparent":"00-${'ab'.repeat(16)}-${'cd'.repeat(8)}-01"}'`;
  await orders.add(1, { headers, payload: `'{"tenant":{"id":"a&b/c"}}'` });
  await orders.add(1, { headers });
  const { viewer } = await attach(orders.source);
  expect((await getMessage(viewer, { name, id: '1' })).traceUrl).toBe(
    `https://traces.example/${'ab'.repeat(16)}?tenant=a%26b%2Fc`,
  );
  expect((await getMessage(viewer, { name, id: '2' })).traceUrl).toBeNull();
});

test('the timeline shows which row holds up which, however far back that row is', async () => {
  const orders = await createOrders();
  for (const status of ['dead', 'sent', 'dead'])
    await orders.add(1, { status: `'${status}'`, aggregate_id: "'a'" });
  await orders.add(100, { aggregate_id: "case when n % 2 = 0 then 'a' end" });
  const { viewer } = await attach(orders.source);

  const first = await getTimeline(viewer, { name, id: '1' });
  expect(first.total).toBe(53);
  expect(first.items.slice(0, 4)).toMatchObject([
    { id: '1', overtaken: true, holds: 0 },
    { id: '2', overtaken: false, heldBy: null },
    { id: '3', overtaken: false, holds: 50 },
    { id: '5', heldBy: '3', position: 4 },
  ]);
  const { items } = await getTimeline(viewer, { name, id: '103' });
  expect([items[0].id, items[1].position, items.at(-1).heldBy]).toEqual(['3', 33, '3']);
  expect(await getTimeline(viewer, { name, id: '4' })).toEqual({ items: [], total: 0 });
});
