import { setTimeout as sleep } from 'node:timers/promises';
import { createTenants } from '@/test/support/groups';
import { createOrders, dead, sentDaysAgo } from '@/test/support/orders';
import { startConsole } from './console';
import { indexesOn } from './fleet';
import { median, millisecondsOf, report } from './report';

const alone = { approval: { approvers: 0 } };
const members = 40;
const windowMs = 10_000;

/** The sides take turns three times, on rows that are made dead again. */
export async function benchGroupReplay(rows) {
  const rowsInEach = Math.ceil(rows / 50 / members);
  const schemas = Array.from({ length: members }, (_, n) => `t_${n}`);
  const [tenants, orders] = [await createTenants(schemas, alone), await createOrders(alone)];
  const sides = {
    tenants: { ...tenants, tables: schemas.map((schema) => `${schema}.outbox`) },
    orders: { ...orders, tables: ['outbox'] },
  };
  for (const { sql, tables } of Object.values(sides)) await sql.unsafe(tables.map(indexesOn).join(''));
  const app = await startConsole({ tenants: tenants.source, orders: orders.source });
  const times = { tenants: [], orders: [] };
  try {
    for (let round = 0; round < 3; round += 1) {
      for (const schema of schemas) await tenants.add(schema, rowsInEach, dead);
      await orders.add(members * rowsInEach, dead);
      for (const [source, { sql, tables }] of Object.entries(sides)) {
        await sql.unsafe('analyze');
        let previewed, ended;
        const dryRun = await millisecondsOf(
          async () => (previewed = await app.dryRun({ source, kind: 'replay' })),
        );
        const run = await millisecondsOf(async () => (ended = await app.run(previewed)));
        if (ended.counts.applied !== members * rowsInEach)
          throw new Error(`${source}: ${JSON.stringify(ended.counts)}`);
        times[source].push({ dryRun, run });
        // So that following these rows does not slow the other side.
        for (const table of tables)
          await sql.unsafe(
            `update ${table} set status = 'sent', published_at = now() where status = 'pending'`,
          );
        await app.until(`/operations/${ended.id}`, ({ result }) => result !== 'waiting', 500);
      }
    }
  } finally {
    await app.stop();
  }
  const seconds = (part) =>
    Object.values(times).map((rounds) => median(rounds.map((one) => one[part])) / 1000);
  report(
    `Dry run of ${(members * rowsInEach).toLocaleString('en-US')} rows in 40 members, beside one table`,
    's',
    ...seconds('dryRun'),
  );
  report('Their replay, beside one table', 's', ...seconds('run'), { atMost: 1.5 });
}

/** A hundred callers, each of whom asks again as soon as it has an answer. Returns how long each refusal took. */
async function keepSearching(app, signal) {
  const refusals = [];
  async function search(caller) {
    while (!signal.aborted) {
      const startedAt = performance.now();
      const { status, body } = await app.send(`/sources/orders/messages?state=sent&q=absent${caller}`);
      if (status === 429) refusals.push(performance.now() - startedAt);
      else if (status !== 200) throw new Error(`A search failed: ${JSON.stringify(body)}`);
    }
  }
  await Promise.all(Array.from({ length: 100 }, (_, caller) => search(caller)));
  return refusals;
}

export async function benchPaceUnderSearches(rows) {
  const orders = await createOrders(alone);
  await orders.add(rows / 5, sentDaysAgo(1));
  await orders.sql.unsafe(indexesOn('outbox'));
  const app = await startConsole({ orders: orders.source });
  async function rowsPerSecondOf({ id }) {
    const look = async () => [(await app.call('GET', `/operations/${id}`)).counts, performance.now()];
    const [[before, from], [after, to]] = [await look(), await sleep(windowMs).then(look)];
    if (after.applied === after.selected) throw new Error('The replay ended too early to be measured.');
    return ((after.applied - before.applied) * 1000) / (to - from);
  }
  try {
    for (const [name, rowsPerSecond, deadRows] of [
      ['at 200 rows a second', 200, 8000],
      ['with no limit', null, Math.ceil(rows * 0.18)],
    ]) {
      await orders.add(deadRows, dead);
      await orders.sql.unsafe('analyze');
      const operation = await app.dryRun({ kind: 'replay' });
      await app.submit(operation, rowsPerSecond);
      await sleep(2000);
      const undisturbed = await rowsPerSecondOf(operation);
      const ending = new AbortController();
      const searching = keepSearching(app, ending.signal);
      const disturbed = await rowsPerSecondOf(operation).finally(() => ending.abort());
      await app.call('POST', `/operations/${operation.id}/cancel`, { reason: 'A benchmark' });
      report(`A replay ${name}, under 100 searches at once, beside none`, 'rows/s', disturbed, undisturbed, {
        atLeast: 0.7,
      });
      report('A refused search has its answer, beside a second', 'ms', median(await searching), 1000);
    }
  } finally {
    await app.stop();
  }
}
