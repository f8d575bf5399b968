import { expect, test } from 'vitest';
import { attachOrders, runOperation } from '@/test/support/operations';
import { sentDaysAgo } from '@/test/support/orders';
import { findArchived } from './find-archived';

async function purged(overrides) {
  const app = await attachOrders(overrides);
  await app.orders.add(250, {
    ...sentDaysAgo(9),
    aggregate_id: "'order-' || n",
    headers: "jsonb_build_object('correlation-id', 'req-' || n)",
    payload: "json_build_object('invoice', 5000 + n, 'password', 'hunter2')",
  });
  await runOperation(app, { kind: 'purge', select: { olderThan: '7d' } });
  const find = (text, rest) => findArchived(app.viewer, { name: 'orders', find: text, ...rest });
  const places = async (text, rest) =>
    (await find(text, rest)).items.map(({ id, matches }) => `${id} ${matches[0].place}`);
  return { app, find, places };
}

test('an archived message is found by its ids in any case, and by a value in it', async () => {
  const { find, places } = await purged();
  const [{ row }] = (await find('7')).items;
  expect(await places(row.message_id.toUpperCase())).toEqual(['7 messageId']);
  expect(await places('ORDER-7')).toEqual(['7 aggregate']);
  expect(await places('5007')).toEqual([]);
  const contents = { in: 'contents' };
  expect(await places('5007', contents)).toEqual(['7 payload.invoice']);
  expect(await places('req-240', contents)).toEqual(['240 headers.correlation-id']);
  expect(await find('hunter2', contents)).toEqual(await find('hunter3', contents));
  await expect(find('a', { ...contents, cursor: 'x' })).rejects.toMatchObject({ code: 'invalid-input' });
});

test('a masked aggregate is not found, and the answer says why', async () => {
  const { find } = await purged({ masking: { paths: ['aggregate'] } });
  for (const within of ['ids', 'contents']) {
    const right = await find('order-7', { in: within });
    expect(right).toMatchObject({
      items: [],
      notSearched: ['Masking hides the aggregate, so it cannot be searched.'],
    });
    expect(right).toEqual(await find('order-999', { in: within }));
  }
});

test('when time runs out, the cursor goes on to the older chunks', async () => {
  const { app, find } = await purged();
  app.viewer.sources.get('orders').settings.searchTimeout = 0;
  const first = await find('5007', { in: 'contents' });
  expect(first).toMatchObject({ items: [], nextCursor: expect.any(String) });
  const answers = [first];
  while (answers.at(-1).nextCursor)
    answers.push(await find('5007', { in: 'contents', cursor: answers.at(-1).nextCursor }));
  expect(answers.flatMap(({ items }) => items.map(({ id }) => id))).toEqual(['7']);
});
