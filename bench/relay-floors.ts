// What the relay feels of a bare loop that does each write in short statements, evenly spread.
import { setTimeout as sleep } from 'node:timers/promises';
import postgres from 'postgres';
import { columnsOf, inWindows, isPurgedAmong, lastPurgedId, onFreshCopy, windowKeys } from './fresh-copy';
import { underLoad } from './load';
import {
  archiveRecorded,
  createStore,
  deleteRecorded,
  freezeOutcomes,
  replayRecorded,
  restoreRecorded,
} from './recorded-loops';
import { gatherDeadRows, update } from './writes';

/** About three times what the console takes at full speed, which is all that a yielding run may take. */
const msPerRow = { scattered: 0.25, neighbouring: 0.21, purge: 0.0105, archive: 0.07, restore: 0.13 };
const sliceRows = { scattered: 20, neighbouring: 20, purge: 500, archive: 265, restore: 100 };
const replayBatchRows = 200;

/** Yields the start and size of each slice of `count` rows when it is due. The pace carries over from call to call. */
function evenSlices(work) {
  let dueAt = performance.now();
  return async function* (count) {
    for (let from = 0; from < count; from += sliceRows[work]) {
      const size = Math.min(sliceRows[work], count - from);
      await sleep(Math.max(dueAt - performance.now(), 0));
      dueAt += size * msPerRow[work];
      yield [from, size];
    }
  };
}

async function feel(table, record, name, work) {
  await table.sql('checkpoint');
  const { p99, idleP99 } = await underLoad(table, work);
  record(name, p99);
  record(`${name} idle`, idleP99);
}

async function readDeadIds(table, layout) {
  await table.reset();
  if (layout === 'neighbouring') await gatherDeadRows(table);
  return (await table.sql("select id from outbox where status = 'dead' order by id")).map(({ id }) => id);
}

async function* guardsOf(ids, slices) {
  for await (const [from, size] of slices(ids.length)) yield `id = any('{${ids.slice(from, from + size)}}')`;
}

/** Each slice commits by itself, and nothing is recorded. */
async function replayBare(table, record, layout) {
  const ids = await readDeadIds(table, layout);
  await feel(table, record, 'replay', async () => {
    for await (const guard of guardsOf(ids, evenSlices(layout))) await table.sql(`${update} and ${guard}`);
  });
}

async function replayWithStore(table, store, record, layout) {
  const ids = await readDeadIds(table, layout);
  const columns = await columnsOf(table);
  await createStore(store);
  await freezeOutcomes(store, ids.length);
  const sql = postgres(table.url, { max: 1 });
  await feel(table, record, 'recorded replay', async () => {
    const slices = evenSlices(layout);
    for (let after = 0; after < ids.length; after += replayBatchRows) {
      const batch = ids.slice(after, after + replayBatchRows);
      await replayRecorded(sql, store, columns, { after, count: batch.length }, guardsOf(batch, slices));
    }
  });
  await sql.end();
}

const replayGently = (layout) => async (table, store, record) => {
  await replayBare(table, record, layout);
  await replayWithStore(table, store, record, layout);
};

function inSlicedWindows(table, keys, slices, work) {
  async function* guardsAfter(after) {
    for await (const [from, size] of slices(keys)) yield isPurgedAmong(after + from, size);
  }
  return inWindows(table, keys, (_guard, after) => work(guardsAfter(after)));
}

async function purgeGently(table, store, record) {
  await createStore(store);
  await onFreshCopy(table, (sql) =>
    feel(table, record, 'purge', () =>
      inSlicedWindows(table, windowKeys.yielding, evenSlices('purge'), (guards) =>
        deleteRecorded(sql, store, guards),
      ),
    ),
  );
}

async function archiveGently(table, store, record) {
  await createStore(store);
  const columns = await columnsOf(table);
  await onFreshCopy(table, (sql) =>
    feel(table, record, 'archive', () =>
      inSlicedWindows(table, windowKeys.archived, evenSlices('archive'), (guards) =>
        archiveRecorded(sql, store, columns, guards),
      ),
    ),
  );
}

async function restoreGently(table, store, record) {
  await createStore(store);
  const columns = await columnsOf(table);
  await onFreshCopy(table, async (sql) => {
    await inWindows(table, windowKeys.archived, (guard) => archiveRecorded(sql, store, columns, [guard]));
    await freezeOutcomes(store, await lastPurgedId(table));
    await feel(table, record, 'restore', () => {
      const slices = evenSlices('restore');
      return restoreRecorded(sql, store, columns, async function* (rows) {
        for await (const [from, size] of slices(rows.length)) yield rows.slice(from, from + size);
      });
    });
  });
}

const line = (title, figure) => [`${title}, beside idle`, figure, `${figure} idle`];

const replayLines = [line('a replay', 'replay'), line('a recorded replay', 'recorded replay')];

export const relayFloors = [
  { name: 'relay p99, scattered', measure: replayGently('scattered'), lines: replayLines },
  { name: 'relay p99, neighbouring', measure: replayGently('neighbouring'), lines: replayLines },
  { name: 'relay p99, no archive', measure: purgeGently, lines: [line('a recorded purge', 'purge')] },
  { name: 'relay p99, archived', measure: archiveGently, lines: [line('a recorded purge', 'archive')] },
  { name: 'relay p99, restore', measure: restoreGently, lines: [line('a recorded restore', 'restore')] },
];
