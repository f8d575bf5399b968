import { expect, test, vi } from 'vitest';
import { getForecast } from '@/core/retention/get-forecast';
import { approve, attachOrders, awaitOperation, dryRun, runOperation } from '@/test/support/operations';
import { sentDaysAgo } from '@/test/support/orders';
import { getReconciliation } from './get-reconciliation';
import { listUnconsumed } from './list-unconsumed';
import { runReconciliation } from './run-reconciliation';

const selections = [{ olderThan: '7d' }, { q: 'created:<2100-01-01' }];

/** Five old sent rows, of which the inbox has those that `consumed` names. They have been compared. */
async function attachCompared(consumed, inbox = {}, settings = {}) {
  const billing = { table: 'inbox', messageId: 'id', every: '100ms', expects: "event_type <> 'Internal'" };
  const app = await attachOrders({
    sampling: { budget: 1 },
    inboxes: { billing: { ...billing, ...inbox } },
    ...settings,
  });
  const { add, sql } = app.orders;
  await add(5, { ...sentDaysAgo(9), id: 'n * 10' });
  await sql.unsafe(`create table inbox as select message_id as id from outbox where ${consumed}`);
  const stop = app.run(runReconciliation);
  const unconsumed = async () =>
    (await getReconciliation(app.viewer, { name: 'orders' })).inboxes[0].unconsumed;
  await expect.poll(unconsumed).toMatchObject({ quality: 'exact' });
  return {
    ...app,
    stop,
    unconsumed,
    ids: async () => (await sql`select id::int from outbox order by 1`.values()).flat(),
    listed: async () => (await listUnconsumed(app.viewer, { name: 'orders', inbox: 'billing' })).items,
    async nextReadings() {
      for (let readings = 0; readings < 2; readings += 1) {
        const { at } = await unconsumed();
        await expect.poll(async () => (await unconsumed()).at).not.toBe(at);
      }
    },
  };
}

const purge = (select) => ({ kind: 'purge', select: { ...select, keepUnconsumed: true } });

test.each(selections)('a row that the comparison passed over is kept and listed: %o', async (select) => {
  const app = await attachCompared('true');
  await app.orders.add(1, { ...sentDaysAgo(10), id: 15 });
  await app.orders.add(1, { ...sentDaysAgo(10), id: 16, event_type: "'Internal'" });

  const { counts } = await runOperation(app, purge(select));

  expect(await app.ids()).toEqual([15]);
  expect(counts).toMatchObject({ applied: 6, skipped: 1 });
  expect(await app.listed()).toMatchObject([{ id: '15' }]);
  await expect.poll(app.unconsumed).toMatchObject({ value: 1 });
});

test.each(selections)('a row that changes while the inbox is being asked stays: %o', async (select) => {
  const app = await attachCompared('true');
  await app.stop();
  const previewed = await dryRun(app, purge(select));
  const { reconciliation } = app.system.sources.get('orders').outbox;
  const { readInbox } = reconciliation;
  reconciliation.readInbox = async (...question) => {
    reconciliation.readInbox = readInbox;
    await app.orders.add(1, { ...sentDaysAgo(10), id: 15 });
    await app.orders.sql`update outbox set message_id = gen_random_uuid() where id = 20`;
    return readInbox(...question);
  };

  await awaitOperation(app, await approve(app, previewed), 'completed');

  expect(await app.ids()).toEqual([15, 20]);
});

test('a large purge asks the inbox about 10,000 rows at most, and keeps each row that it lacks', async () => {
  const app = await attachCompared('true', {}, { pace: { yield: false } });
  await app.stop();
  await app.orders.add(40_000, { ...sentDaysAgo(9), id: 'n + 100' });
  await app.orders.sql`insert into inbox select message_id from outbox where id > 100 and id % 9000 <> 0`;
  const selectedRows = vi.spyOn(app.system.sources.get('orders').outbox.reconciliation, 'selectedRows');

  await runOperation(app, { ...purge(selections[0]), archive: false });

  expect(await app.ids()).toEqual([9000, 18_000, 27_000, 36_000]);
  const asked = selectedRows.mock.settledResults.map(({ value }) => value.length);
  expect(Math.max(...asked)).toBeLessThanOrEqual(10_000);
});

test.each(selections)('the run waits for an inbox that cannot be read: %o', async (select) => {
  const app = await attachCompared('true');
  const previewed = await dryRun(app, purge(select));
  await app.orders.sql`alter table inbox rename to away`;

  const running = await approve(app, previewed);
  await awaitOperation(app, running, ({ statusReason }) => /inbox billing cannot be read/.test(statusReason));
  expect(await app.ids()).toHaveLength(5);

  await app.orders.sql`alter table away rename to inbox`;
  expect((await awaitOperation(app, running, 'completed')).counts.applied).toBe(5);
});

test('a row that the inbox may have forgotten is kept, and not called lost', async () => {
  const app = await attachCompared('true', { keep: '30d' });
  const { store } = app.system;
  await app.stop();
  // As if the comparison had begun long ago.
  await store.execute(`update reconciliations set result = result || '{"from": null}'`);
  await app.orders.add(1, { ...sentDaysAgo(40), id: 15 });

  const { preview } = await runOperation(app, purge({ olderThan: '30d' }));

  expect(await app.ids()).toContain(15);
  expect(await app.listed()).toEqual([]);
  expect(preview.warnings).toMatchObject([
    { code: 'unconsumed', message: expect.stringContaining('30 days') },
  ]);
});

test.each([
  [selections[0], true, 'archived'],
  [selections[1], false, 'purged'],
])('a lost message that is purged is announced, and stays listed: %o', async (select, archive, as) => {
  const app = await attachCompared('id <> 20', {}, { retention: { keep: '7d' } });
  expect((await getForecast(app.viewer, { name: 'orders' })).warnings).toEqual([
    expect.stringContaining('1 message that an inbox lacks'),
  ]);

  const { id, preview } = await runOperation(app, { kind: 'purge', select, archive });
  await app.nextReadings();

  expect(preview.warnings).toContainEqual(expect.objectContaining({ code: 'unconsumed', count: 1 }));
  expect(await app.listed()).toMatchObject([{ id: '20', removed: { as, operation: id } }]);
  expect((await app.unconsumed()).value).toBe(1);
});

test('a lost message can be restored and resent, and the list says so', async () => {
  const app = await attachCompared('id <> 20');
  const { id } = await runOperation(app, { kind: 'purge', select: selections[0] });

  await runOperation(app, { kind: 'restore', select: { operation: id, ids: ['20'] } });
  const resend = await runOperation(app, { select: { state: 'sent', ids: ['20'] } });
  await app.nextReadings();

  const [message] = await app.listed();
  expect(message.removed).toBeUndefined();
  expect(message.resent).toMatchObject({ operation: resend.id });
});
