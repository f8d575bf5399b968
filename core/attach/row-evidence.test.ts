import { expect, test } from 'vitest';
import { init, initFromQuery, sourcesOf, statesOfRows, uncomment } from '@/test/support/attach';
import { createDatabase } from '@/test/support/database';

/** Each row starts with the state that it is in, followed by its values for `columns`. */
async function outboxOf(columns, rows, setup = '') {
  const values = rows.map((row, index) => `(${index}, '{}', now(), ${row.replace(/^\w+,/, '')})`);
  const { url } = await createDatabase(`
    create table outbox (id int primary key, payload jsonb, created_at timestamptz not null, ${columns});
    insert into outbox values ${values.join(', ')}; ${setup}`);
  return { url, states: rows.map((row) => row.split(',')[0]) };
}

test.each([
  [
    'a lease beside a status that has no value for a claim',
    'status text not null, lease_until timestamptz',
    ["pending, 'new', null", "pending, 'new', now()", "inFlight, 'new', now() + '1h'", "sent, 'sent', null"],
  ],
  [
    'a lease as an epoch',
    'status text not null, lease_until bigint not null',
    ["pending, 'new', 0", "inFlight, 'new', extract(epoch from now()) + 600", "sent, 'sent', 0"],
  ],
  [
    'a lock beside such a status',
    'status text not null, acquired_by text',
    ["pending, 'new', null", "inFlight, 'new', 'w1'", "sent, 'sent', null"],
  ],
  [
    'a lock that the relay leaves on its rows is no claim',
    'status text not null, locked_at timestamptz',
    ["pending, 'new', null", "pending, 'new', now()", "sent, 'sent', now()"],
  ],
  [
    'the time of a lock that lies ahead is its end',
    'locked_at timestamptz',
    ["pending, now() - interval '1h'", "inFlight, now() + '1h'"],
  ],
  [
    'of two codes for failure, the one with a next try is retrying',
    'status int not null, sent_at timestamptz, error text, publishable_after timestamptz',
    [
      'pending, 1, null, null, null',
      'sent, 2, now(), null, null',
      "pending, 3, null, 'refused', now() + '1h'",
      "dead, 4, null, 'refused', now() - interval '1h'",
    ],
  ],
  [
    'a time of delivery that never comes marks a row that was given up',
    'processed_at timestamp',
    ['pending, null', 'sent, now()', "dead, '9999-12-31'"],
  ],
  [
    'so does a next try that never comes',
    'sent_at timestamptz, next_try_at timestamptz',
    ['pending, null, null', 'sent, now(), now()', "dead, null, 'infinity'"],
  ],
  [
    'and one beside a status',
    'status text not null, next_try_at timestamptz not null',
    ["pending, 'new', now()", "sent, 'sent', now()", "dead, 'new', '9999-01-01'"],
  ],
  ['a flag that is cleared on delivery', 'active boolean not null', ['pending, true', 'sent, false']],
  [
    'an outcome that is null until the one try',
    'success boolean, error text',
    ['pending, null, null', 'sent, true, null', "dead, false, 'refused'"],
  ],
  [
    'failed rows that have a next try are retried, and those without are dead',
    'status text not null, attempts int not null, next_try_at timestamp',
    ["pending, 'new', 0, now()", "pending, 'failed', 1, now() + '1d'", "dead, 'failed', 4, null"],
  ],
  [
    'a next try that the last attempt left behind shows no retry',
    'status text not null, attempts int not null, next_try_at timestamptz',
    ["pending, 'new', 0, now()", "dead, 'failed', 4, now() + '1h'"],
  ],
])('%s', async (_, columns, rows) => {
  const { url, states } = await outboxOf(columns, rows);
  expect(await statesOfRows(sourcesOf(await init(url)).outbox)).toEqual(states);
});

test('sent rows that have an error raise a question about the dead count', async () => {
  const { url } = await outboxOf('sent_at timestamptz, error text', ["sent, now(), 'refused'"]);
  expect(sourcesOf(await init(url)).outbox.openQuestions).toContainEqual({
    question: 'Does the relay set sent_at on a row that it gives up?',
    affects: ['dead'],
  });
});

test.each([
  ['touched since it was created', "now() + '5s', null", true],
  ['touched by a try that failed', "now() + '5s', 'refused'", false],
  ['not touched', 'now(), null', false],
])('a waiting row that was %s', async (_, row, mayBeClaimed) => {
  const { url } = await outboxOf('sent_at timestamptz, updated_at timestamptz, error text', [
    `pending, null, ${row}`,
    "sent, now(), now() + '5s', null",
  ]);
  const { openQuestions } = sourcesOf(await init(url)).outbox;
  expect(openQuestions.some(({ question }) => question.includes('claim a row by setting updated_at'))).toBe(
    mayBeClaimed,
  );
});

test('a replay does not clear the end of a claim that every row has', async () => {
  const { url } = await outboxOf('locked_at timestamptz', ['pending, now()', "inFlight, now() + '1h'"]);
  expect(sourcesOf(uncomment(await init(url))).outbox.replay.set).toEqual(['locked_at = now()']);
});

test("an email's subject is not its type", async () => {
  const { url } = await outboxOf('recipient text, subject text', ["pending, 'ada', 'Your invoice'"]);
  expect(sourcesOf(await init(url)).outbox.columns.type).toBeUndefined();
});

test('a query that picks every row in the end leaves the dead state to the dead-letter table', async () => {
  const { url } = await outboxOf(
    'last_attempt_at timestamptz, retry_at timestamptz',
    ['pending, null, null'],
    'create table outbox_dlq (like outbox including all)',
  );
  const query = `select * from outbox where last_attempt_at is null or retry_at < now()
    or (retry_at is null and last_attempt_at is not null)`;
  expect(sourcesOf(await initFromQuery(url, query)).outbox.states.dead.table).toBe('public.outbox_dlq');
});

test.each([
  ['rows of different ages that stopped at one count show a limit', '2 hours', 'dead'],
  ['rows of one age that stand at one count do not', '1 second', 'pending'],
])('%s', async (_, gap, state) => {
  const { url, states } = await outboxOf(
    'sent_at timestamptz, attempts int not null',
    [...Array(3).fill(`${state}, null, 6`), 'pending, null, 5', 'sent, now(), 6'],
    `update outbox set created_at = now() - (9 - id) * interval '${gap}'`,
  );
  const { outbox } = sourcesOf(await init(url));
  expect(await statesOfRows(outbox)).toEqual(states);
  expect(outbox.openQuestions).toContainEqual(
    expect.objectContaining({ question: expect.stringMatching(/give up/) }),
  );
});

test('a database with no outbox is searched for queues of mail, webhooks and jobs', async () => {
  const tables = {
    mail_queue: 'recipient text, sent_at timestamptz',
    reindex_queue: 'row_id int, created_at timestamptz',
    runs: 'state text, attempts int, lease_until timestamptz',
    users: 'status text, failed_attempts int, locked_until timestamptz',
    hook_deliveries: 'status text, attempts int',
    export_jobs: 'status text, payload jsonb',
    sync_events: 'status text, attempts int, next_try_at timestamptz',
    deliveries: 'status text, address text, delivered_at timestamptz',
    tasks: 'status text, title text, body text, due_at timestamptz',
    support_queue: 'status text, name text',
    inbound_jobs: 'status text, payload jsonb',
    failed_jobs: 'status text, payload jsonb',
  };
  const { url, sql } = await createDatabase(
    Object.entries(tables)
      .map(([name, columns]) => `create table ${name} (id int primary key, ${columns});`)
      .join(''),
  );
  const found = async () => Object.keys(sourcesOf(await init(url)));
  expect(await found()).toEqual([
    'export_jobs',
    'hook_deliveries',
    'mail_queue',
    'reindex_queue',
    'runs',
    'sync_events',
  ]);
  await sql`create table outbox (id int primary key, payload jsonb)`;
  expect(await found()).toEqual(['outbox']);
});
