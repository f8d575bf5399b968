import { expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { describeTable } from '@/outbox/postgres/catalog';
import { connect } from '@/outbox/postgres/connection';
import { resolveMapping } from '@/outbox/postgres/mapping';
import { parseConfig } from '@/server/config/load-config';
import { createLibraryTables } from '@/test/presets/cases';
import { createDatabase, fixture } from '@/test/support/database';
import { doubtParameters } from './doubt-parameters';
import { missingPresetColumns } from './missing-columns';
import { recognizePreset } from './recognize-preset';

function readerOf(url) {
  const connection = connect({ url });
  onTestFinished(() => connection.close());
  const settingsOf = (source) =>
    parseConfig(stringify({ sources: { a: { url, ...source } } }), 'f.yaml').sources.a;
  return {
    recognize: (name, options) =>
      connection.read(async (transaction) =>
        recognizePreset(transaction, await describeTable(transaction, name), options),
      ),
    doubts: (source) => connection.read((transaction) => doubtParameters(transaction, settingsOf(source))),
    missing(source) {
      const settings = settingsOf(source);
      return connection.read(async (transaction) =>
        missingPresetColumns(await resolveMapping(transaction, settings)),
      );
    },
  };
}

test("no hand-made table is taken for a library's", async () => {
  const { url, sql } = await createDatabase(`${fixture('hand-made.sql')}
    create table polled (id uuid, aggregatetype text, aggregateid text, type text, payload jsonb, processed_at timestamptz);
    create table timed_jobs (id bigint, queue text, payload text, attempts int, reserved_at timestamp, available_at timestamp, created_at timestamp);
    create table marked_jobs (id bigint, queue text, payload text, attempts int, reserved_at int, available_at int, created_at int, status text)`);
  const { recognize } = readerOf(url);
  const tables = await sql`select relid::regclass::text as name from pg_stat_user_tables`;
  expect(tables.length).toBeGreaterThan(8);
  for (const { name } of tables) expect(await recognize(name), name).toBeUndefined();
});

test('a table of several queues gives a source for each, or one for all if they cannot be read', async () => {
  const { url, roleUrl } = await createLibraryTables({
    tables: 'pg-boss',
    alter: "insert into pgboss.queue (name) values ('invoices')",
  });
  const { sources } = await readerOf(url).recognize('pgboss.job');
  expect(sources.map(({ label, settings }) => [label, settings.with.queue])).toEqual([
    ['invoices', 'invoices'],
    ["it's mail", "it's mail"],
  ]);

  const limited = readerOf(await roleUrl('usage on schema pgboss', 'select on pgboss.job'));
  expect((await limited.recognize('pgboss.job')).sources).toMatchObject([
    { label: undefined, settings: { with: { version: '10' } } },
  ]);
});

test('an inbox is a side table, unless it is asked for by name', async () => {
  const { recognize } = readerOf((await createLibraryTables({ tables: 'cap' })).url);
  expect(await recognize('cap.received')).toMatchObject({ kind: 'sideTable', library: 'DotNetCore.CAP' });
  expect(await recognize('cap.received', { named: true })).toMatchObject({
    sources: [
      {
        settings: { preset: 'cap', table: 'cap.received' },
        notes: [expect.stringContaining('50 retries'), expect.anything()],
      },
    ],
  });
});

test('the columns that a preset needs and a table lacks are named, unless the source replaces them', async () => {
  const { url } = await createLibraryTables({
    tables: 'wolverine',
    alter: `alter table wolverine.wolverine_outgoing_envelopes rename attempts to tries;
            alter table wolverine.wolverine_dead_letters drop exception_type`,
  });
  const { missing } = readerOf(url);
  const exceptionType = { table: 'wolverine.wolverine_dead_letters', column: 'exception_type' };
  expect(await missing({ preset: 'wolverine' })).toEqual([
    { table: 'wolverine.wolverine_outgoing_envelopes', column: 'attempts' },
    exceptionType,
  ]);
  expect(await missing({ preset: 'wolverine', columns: { attempts: 'tries' } })).toEqual([exceptionType]);
});

test.for([
  ['pg-boss', { queue: "it's mail" }, { queue: 'its mail' }],
  ['graphile-worker', { task: 'OrderPaid' }, { task: 'orderPaid' }],
  ['watermill', { topic: 'shop.orders', consumerGroup: 'mailer' }, { consumerGroup: 'mail' }],
  ['cap', { version: 'v1' }, { version: '1' }],
  ['pg-transactional-outbox', { mode: 'wal' }, { mode: 'polling' }],
])('%s doubts a parameter that the database contradicts', async ([preset, right, wrong]) => {
  const { doubts } = readerOf((await createLibraryTables({ tables: preset })).url);
  expect(await doubts({ preset, with: right })).toEqual([]);
  expect(await doubts({ preset, with: { ...right, ...wrong } })).toEqual([
    expect.stringContaining(`with.${Object.keys(wrong)}`),
  ]);
});
