import { expect, test } from 'vitest';
import { attachOrders, runOperation, textOf } from '@/test/support/operations';
import { dead } from '@/test/support/orders';
import { downloadReceipt } from './download-receipt';
import { getReceipt } from './get-receipt';

async function replayAndRelay(overrides) {
  const app = await attachOrders(overrides);
  await app.orders.add(10, dead);
  const done = await runOperation(app, {}, { reason: 'see [this](http://x) | <b>@all</b>' });
  await app.orders.sql.unsafe(`
    update outbox set status = 'sent' where id <= 4;
    update outbox set status = 'dead', last_error = '=HYPERLINK(x) HTTP 401' where id in (5, 6, 7);
    delete from outbox where id = 8`);
  return { app, done };
}

const countsOf = ({ outcomes }) => Object.fromEntries(outcomes.map(({ outcome, count }) => [outcome, count]));

test('a receipt says what became of each row, and does not call a vanished one delivered', async () => {
  const { app, done } = await replayAndRelay();
  const receipt = await getReceipt(app.viewer, done);

  expect(countsOf(receipt)).toEqual({ delivered: 4, deadAgain: 3, waiting: 2, gone: 1 });
  expect(receipt.outcomes[1].details).toEqual([
    { label: expect.stringContaining('HTTP 401'), count: 3, exampleIds: ['5', '6', '7'] },
  ]);
  expect(receipt.newlyMatching).toBe(0);
});

test('a vanished row is delivered where the relay deletes on success', async () => {
  const { app, done } = await replayAndRelay({ relay: { deletesOnSuccess: true } });
  expect(countsOf(await getReceipt(app.viewer, done))).toEqual({ delivered: 5, deadAgain: 3, waiting: 2 });
});

test("the downloads keep users' text as text", async () => {
  const { app, done } = await replayAndRelay();
  const csv = (await textOf(await downloadReceipt(app.viewer, { id: done.id }))).trim().split('\n');
  const markdown = await textOf(await downloadReceipt(app.viewer, { id: done.id, format: 'markdown' }));

  expect(csv).toHaveLength(11);
  expect(csv[5]).toMatch(/^5,deadAgain,'=HYPERLINK/);
  expect(markdown).toContain('# Replay of 10 dead rows in orders');
  expect(markdown).toContain('| Delivered | 4 |');
  expect(markdown).toContain('see \\[this\\](http\\://x) \\| \\<b\\>\\@all\\</b\\>');
});
