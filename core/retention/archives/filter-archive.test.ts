import { expect, onTestFinished, test, vi } from 'vitest';
import { attachOrders, dryRun, runOperation } from '@/test/support/operations';
import { sentDaysAgo } from '@/test/support/orders';
import { findArchived } from './find-archived';

/** Three chunks of four rows, sent on the first, second and third of March. */
async function purgedDays() {
  const app = await attachOrders();
  await app.orders.sql`alter table outbox add api_key text default 'Zq7Zq7'`;
  await app.orders.add(12, {
    ...sentDaysAgo(9),
    published_at: "timestamptz '2024-03-01Z' + (n - 1) * interval '6 hours'",
    payload: `'{"n": 1, "password": "hunter2"}'`,
    last_error: "'refused: amqp://relay:hunter2@broker'",
  });
  for (const day of [2, 3, 4])
    await runOperation(app, { kind: 'purge', select: { q: `sent:<2024-03-0${day}` } });
  const search = (input) => findArchived(app.viewer, { name: 'orders', ...input });
  return { ...app, search };
}

test('a filter pages through the archive with its progress, and opens only the chunks that may match', async () => {
  const { search, ...app } = await purgedDays();
  expect(await search({ q: 'sent:>=2024-03-02T05:00Z sent:<2024-03-02T13:00Z' })).toMatchObject({
    items: [{ id: '7', state: 'sent' }, { id: '6' }],
    nextCursor: null,
    progress: { read: 1, left: 0, spared: 2 },
  });

  // Time is up after each chunk.
  let now = performance.now();
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => (now += 60_000));
  onTestFinished(() => clock.mockRestore());
  const pages = [];
  for (let cursor = undefined; cursor !== null;) {
    const page = await search({ q: 'payload.n:1', limit: 3, cursor });
    pages.push(`${page.items.map(({ id }) => id)} (${page.progress.left})`);
    cursor = page.nextCursor;
  }
  expect(pages).toEqual(['12,11,10 (2)', '9 (2)', '8,7,6 (1)', '5 (1)', '4,3,2 (0)', '1 (0)']);
  const { preview } = await dryRun(app, { select: { state: 'sent', q: 'payload.n:2' } });
  expect(preview.warnings).toContainEqual({
    code: 'archived',
    message: expect.stringContaining('Time ran out'),
  });
  for (const input of [{}, { q: 'id:1', find: '1' }, { q: 'id:1', cursor: 'x' }, { q: 'sent:yesterday' }])
    await expect(search(input)).rejects.toMatchObject({ code: 'invalid-input' });
});

test('what is masked in the table can be neither seen nor guessed in the archive', async () => {
  const app = await purgedDays();
  const { items } = await app.search({ q: 'error:refused' });
  expect(items).toHaveLength(12);
  expect(JSON.stringify(items)).not.toMatch(/hunter2|Zq7/);
  expect((await app.search({ q: 'error:hunter' })).items).toEqual([]);
  await expect(app.search({ q: 'payload.password:hunter2' })).rejects.toThrow('is masked');

  // A masked column that is given the name of another stays out of the filter and the preview.
  const columns = { api_key: 'event_type', event_type: null };
  const select = { state: 'sent', archived: true, columns };
  for (const kind of ['replay', 'restore']) {
    const guess = await dryRun(app, {
      kind,
      select: { ...select, archived: kind === 'replay', q: 'type:Zq7Zq7 OR q7z' },
    });
    expect(guess).toMatchObject({ counts: { selected: 0 }, preview: { quality: 'exact' } });
  }
  const { preview, counts } = await dryRun(app, { select });
  expect(counts.selected).toBe(12);
  expect(JSON.stringify(preview)).not.toContain('Zq7');
});
