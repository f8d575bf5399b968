import { setTimeout as sleep } from 'node:timers/promises';
import postgres from 'postgres';
import { runCommand, writeConfig } from '@/test/support/console-process';
import { streamDeadRows } from './reference-table';
import { median, millisecondsOf, race, report } from './report';

export async function benchHealth(table) {
  const { args } = await writeConfig({ orders: table.source });
  const ours = await table.costOf('console', async () => {
    const [{ backlog, dead }] = JSON.parse((await runCommand(['status', '--json', ...args])).stdout).items;
    if (backlog.quality !== 'exact' || dead.quality !== 'exact') throw new Error('The reading is not exact.');
  });
  const textbook = await table.costOf('postgres', () =>
    table.sql(`select count(*) filter (where status = 'pending'), count(*) filter (where status = 'processing'),
      count(*) filter (where status = 'dead'), min(occurred_at) filter (where status = 'pending') from outbox`),
  );
  report('A health reading, beside the textbook query', 'buffers', ours.buffers, textbook.buffers, {
    fewer: 50,
  });
}

/** Each tab asks what the overview asks, as often. */
export async function benchTabs(table, app) {
  async function openTabs(count) {
    const closeAt = Date.now() + 30_000;
    async function tab(index) {
      for (let next = Date.now() + (index * 3000) / count; next < closeAt; next += 3000) {
        await sleep(next - Date.now());
        await Promise.all([app.call('GET', '/sources'), app.call('GET', '/operations?view=attention')]);
      }
    }
    await Promise.all([sleep(30_000), ...Array.from({ length: count }, (_, index) => tab(index))]);
  }
  const one = await table.costOf('console', () => openTabs(1));
  const fifty = await table.costOf('console', () => openTabs(50));
  report('Statements on the source with 50 tabs, beside 1', 'in 30 s', fifty.statements, one.statements, {
    atMost: 1.1,
  });
}

/** The cursor that lies so many rows into a list. */
export async function cursorAt(app, route, rows) {
  let cursor = '';
  for (let left = rows; left > 0; left -= 1000) {
    const { nextCursor } = await app.call('GET', `${route}&limit=${Math.min(left, 1000)}${cursor}`);
    cursor = `&cursor=${encodeURIComponent(nextCursor)}`;
  }
  return cursor;
}

export async function benchPaging(table, app, say = report) {
  const route = '/sources/orders/messages?state=dead';
  const cursor = await cursorAt(app, route, table.rows / 50 - 50);
  const [last, first] = await race(
    21,
    () => app.call('GET', route + cursor),
    () => app.call('GET', route),
  );
  say('The last page of the dead rows, beside the first', 'ms', last, first, { atMost: 1.5 });
}

export async function benchCausesAndDryRun(table, app, say = report) {
  const sql = postgres(table.url, { max: 1 });
  const causes = () => app.call('GET', `/sources/orders/causes?since=${new Date().toISOString()}`);
  const times = { stream: [], causes: [], dryRun: [] };
  for (let round = 0; round < 3; round += 1) {
    times.stream.push(await millisecondsOf(() => streamDeadRows(sql)));
    times.causes.push(await millisecondsOf(causes));
    times.dryRun.push(await millisecondsOf(() => app.dryRun({ kind: 'replay' })));
  }
  await sql.end();
  say(
    'Causes of the dead rows, cold, beside streaming them',
    'ms',
    median(times.causes),
    median(times.stream),
    { atMost: 3 },
  );
  say('A dry run of them, beside streaming them', 'ms', median(times.dryRun), median(times.stream), {
    atMost: 3,
  });
}
