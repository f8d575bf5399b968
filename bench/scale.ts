import { setTimeout as sleep } from 'node:timers/promises';
import postgres from 'postgres';
import { withConsole } from './console';
import { dryRunRecorded } from './floors';
import { benchCausesAndDryRun, benchPaging } from './reads';
import { createStore } from './recorded-loops';
import { connectTo, streamDeadRows } from './reference-table';
import { median, millisecondsOf, report } from './report';
import { isOld, purge, replay } from './writes';

/** One process does the reads, and then each write on a fresh copy of the table. */
async function peakThroughAll(table) {
  await table.reset();
  return withConsole(table.source, async (app) => {
    for (const bench of [benchPaging, benchCausesAndDryRun]) await bench(table, app, () => {});
    let operation;
    for (const request of [replay, { ...purge, archive: false }, purge]) {
      await table.reset();
      // For a moment the console may still meet a connection to the old copy, or remember that there was no database.
      while ((await app.send('/sources/orders/messages?state=dead')).status !== 200) await sleep(200);
      operation = await app.run(await app.dryRun(request));
    }
    await app.run(await app.dryRun({ kind: 'restore', select: { operation: operation.id } }));
  });
}

export async function benchMemory(table, tenth, runCount) {
  const [peaks, tenthPeaks] = [[], []];
  for (let run = 0; run < runCount; run += 1) {
    peaks.push(await peakThroughAll(table));
    tenthPeaks.push(await peakThroughAll(tenth));
  }
  const [peak, runs] = [median(peaks), peaks.map(Math.round).join(', ')];
  report(`Peak memory, beside 250 MB (runs: ${runs})`, 'MB', peak, 250, { atMost: 1 });
  report('Peak memory, beside that at a tenth of the rows', 'MB', peak, median(tenthPeaks), { atMost: 1.3 });
}

/** Microseconds for each row that the work concerns, and the peak memory. */
async function measureOnce(table) {
  const costs = {};
  const peak = await withConsole(table.source, async (app) => {
    async function time(name, rows, work) {
      costs[name] = (1000 * (await millisecondsOf(work))) / rows;
    }
    const dead = table.rows / 50;
    const firstPage = () => app.call('GET', '/sources/orders/messages?state=dead');
    await firstPage();
    await time('A page of 50 dead rows', 50, firstPage);
    await time('Causes of the dead rows', dead, () =>
      app.call('GET', `/sources/orders/causes?since=${new Date().toISOString()}`),
    );
    await time('A dry run of them', dead, () => app.dryRun(replay));
    const previewed = await app.dryRun(purge);
    let operation;
    const ms = await millisecondsOf(async () => (operation = await app.run(previewed)));
    costs['An archived purge of a fifth of the table'] = (1000 * ms) / operation.counts.applied;
    console.error(
      `Purged ${operation.counts.applied} of ${table.rows} rows; the count was ${previewed.preview.quality}.`,
    );
  });
  return { costs, peak };
}

/** The same work with no console, in the same order on a fresh copy. It shows what the server's own size costs. */
async function measureFloors(table, store) {
  await table.reset();
  await createStore(store);
  const sql = postgres(table.url, { max: 1 });
  const dead = table.rows / 50;
  const streamMs = await millisecondsOf(() => streamDeadRows(sql));
  const dryRunMs = await millisecondsOf(() => dryRunRecorded(table, sql, store));
  let deleted;
  const deleteMs = await millisecondsOf(async () => {
    deleted = await sql.unsafe(`delete from outbox where ${isOld}`);
  });
  await sql.end();
  return {
    'streaming the dead rows': (1000 * streamMs) / dead,
    'a dry run recorded in a store': (1000 * dryRunMs) / dead,
    'one DELETE of a fifth of the table': (1000 * deleteMs) / deleted.count,
  };
}

export async function benchLargeTable(server, table, large) {
  await table.reset();
  const [usual, ours] = [await measureOnce(table), await measureOnce(large)];
  const sizes = `${large.rows.toLocaleString('en-US')} rows beside ${table.rows.toLocaleString('en-US')}`;
  for (const [name, cost] of Object.entries(ours.costs))
    report(`${name}, ${sizes}`, 'µs a row', cost, usual.costs[name], { atMost: 1.3 });
  report(`Peak memory, ${sizes}`, 'MB', ours.peak, usual.peak, { atMost: 1.3 });
  const store = connectTo(server, 'postgres');
  const [usualFloors, floors] = [await measureFloors(table, store), await measureFloors(large, store)];
  for (const [name, cost] of Object.entries(floors))
    report(`Floor: ${name}, ${sizes}`, 'µs a row', cost, usualFloors[name]);
}
