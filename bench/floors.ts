// The least that each write must do, as loops with no console. A target below its floor is out of reach.
import { gunzipSync, gzipSync } from 'node:zlib';
import { columnsOf, inWindows, onFreshCopy, windowKeys } from './fresh-copy';
import { underLoad } from './load';
import {
  archiveRecorded,
  createStore,
  deleteRecorded,
  freezeOutcomes,
  freezeRecorded,
  restoreRecorded,
} from './recorded-loops';
import { connectTo, streamDeadRows } from './reference-table';
import { relayFloors } from './relay-floors';
import { median, millisecondsOf, report } from './report';
import { isOld } from './writes';

/** A crash is settled by the id and version of each deleted row. */
function deleteWithVersions(table, sql) {
  return inWindows(table, windowKeys.bare, (guard) =>
    sql.unsafe(`with taken as (delete from outbox where ${guard} returning id::text, xmin::text)
      select json_agg(id) as ids, json_agg(xmin) as versions from taken`),
  );
}

async function deleteIntoChunks(table, sql, columns) {
  const chunks = [];
  const texts = columns.map(({ name }) => `${name}::text`);
  await inWindows(table, windowKeys.archived, async (guard) => {
    const rows = await sql.unsafe(`delete from outbox where ${guard} returning ${texts}`);
    const lines = rows.map((row) => {
      const { id, message_id: messageId, aggregate_id: aggregate, event_type: type } = row;
      return JSON.stringify({ id, messageId, aggregate, type, createdAt: row.occurred_at, row });
    });
    if (lines.length > 0) chunks.push(gzipSync(lines.join('\n'), { level: 1 }));
  });
  return chunks;
}

async function insertFromChunks(sql, columns, chunks) {
  const values = columns.map(({ name, type }) => `${name}::${type}`);
  const arrays = columns.map((_, index) => `$${index + 1}::text[]`);
  const names = columns.map(({ name }) => name);
  for (const chunk of chunks) {
    const rows = String(gunzipSync(chunk))
      .split('\n')
      .map((line) => JSON.parse(line).row);
    await sql.unsafe(
      `insert into outbox select ${values} from unnest(${arrays}) as given (${names})`,
      names.map((name) => rows.map((row) => row[name])),
    );
  }
}

/** A dry run stores its rows while it searches for newer events. Nothing indexes the aggregate, so that reads the whole table. */
const search = `select count(*) from outbox
  join (select distinct aggregate_id from outbox where status = 'dead') own using (aggregate_id) where status = 'sent'`;

function freezeAndSearch(table, sql) {
  return Promise.all([
    table.sql(`create table frozen (position bigint primary key, id text, version text, aggregate text);
      insert into frozen select row_number() over (), id, xmin, aggregate_id from outbox where status = 'dead';
      drop table frozen`),
    sql.unsafe(search),
  ]);
}

export const dryRunRecorded = (table, sql, store) =>
  Promise.all([freezeRecorded(sql, store), table.sql(search)]);

function purgesOf(table, store, columns) {
  return {
    delete: (sql) => sql.unsafe(`delete from outbox where ${isOld}`),
    recordedPurge: (sql) => inWindows(table, windowKeys.bare, (guard) => deleteRecorded(sql, store, [guard])),
    recordedArchive: (sql) =>
      inWindows(table, windowKeys.archived, (guard) => archiveRecorded(sql, store, columns, [guard])),
  };
}

async function measureIdle(table, store, record) {
  const columns = await columnsOf(table);
  const purges = purgesOf(table, store, columns);
  async function time(name, work) {
    await table.sql('checkpoint');
    record(name, await millisecondsOf(work));
  }
  let purged;
  await onFreshCopy(table, async (sql) => {
    // Three rounds on one copy, as for the console's dry run.
    for (let round = 0; round < 3; round += 1) {
      await time('read', () => streamDeadRows(sql));
      await time('dryRun', () => freezeAndSearch(table, sql));
      await createStore(store);
      await time('recordedDryRun', () => dryRunRecorded(table, sql, store));
    }
    purged = await sql.unsafe(`create table purged as select * from outbox where ${isOld}`);
    await time('delete', () => purges.delete(sql));
    await time('insert', () => sql`insert into outbox select * from purged`);
  });
  await onFreshCopy(table, (sql) => time('purge', () => deleteWithVersions(table, sql)));
  await onFreshCopy(table, async (sql) => {
    let chunks;
    await time('archive', async () => (chunks = await deleteIntoChunks(table, sql, columns)));
    await time('restore', () => insertFromChunks(sql, columns, chunks));
  });

  await createStore(store);
  await onFreshCopy(table, (sql) => time('recordedPurge', () => purges.recordedPurge(sql)));
  await onFreshCopy(table, async (sql) => {
    await time('recordedArchive', () => purges.recordedArchive(sql));
    await freezeOutcomes(store, purged.count);
    await time('recordedRestore', () => restoreRecorded(sql, store, columns));
  });
}

async function measureUnderLoad(table, store, record) {
  for (const [name, purge] of Object.entries(purgesOf(table, store, await columnsOf(table)))) {
    await createStore(store);
    await onFreshCopy(table, async (sql) => {
      await table.sql('checkpoint');
      record(name, (await underLoad(table, () => purge(sql))).ms);
    });
  }
}

/** Each line is a title, the figure of the floor, and the figure that it stands beside. */
const floors = [
  {
    name: 'idle server',
    measure: measureIdle,
    lines: [
      ['a dry run, beside reading its rows', 'dryRun', 'read'],
      ['the same, recorded in a store', 'recordedDryRun', 'read'],
      ['a purge with no archive, beside one DELETE', 'purge', 'delete'],
      ['the same, recorded in a store', 'recordedPurge', 'delete'],
      ['an archived purge, beside one DELETE', 'archive', 'delete'],
      ['the same, recorded in a store', 'recordedArchive', 'delete'],
      ['a restore, beside one INSERT', 'restore', 'insert'],
      ['the same, recorded in a store', 'recordedRestore', 'insert'],
    ],
  },
  {
    name: 'under load',
    measure: measureUnderLoad,
    lines: [
      ['a recorded purge with no archive, beside one DELETE', 'recordedPurge', 'delete'],
      ['a recorded archived purge, beside one DELETE', 'recordedArchive', 'delete'],
    ],
  },
  ...relayFloors,
];

/** `only` is a pattern for the names of the floors, or the titles of their lines. */
export async function benchFloors(server, table, runCount, only = '') {
  const store = connectTo(server, 'postgres');
  const isWanted = ({ name, lines }) =>
    lines.some(([title]) => new RegExp(only, 'i').test(`${name}: ${title}`));
  for (const { name, measure, lines } of floors.filter(isWanted)) {
    const figures = {};
    for (let run = 0; run < runCount; run += 1)
      await measure(table, store, (figure, value) => (figures[figure] ??= []).push(value));
    for (const [title, floor, beside] of lines) {
      const ratios = figures[floor].map((value, run) => (value / figures[beside][run]).toFixed(1));
      const work = `Floor, ${name}: ${title} (runs: ${ratios.join(', ')})`;
      report(work, 'ms', median(figures[floor]), median(figures[beside]));
    }
  }
}
