import { expect, test } from 'vitest';
import { figuresOf, init, sourcesOf, statesOfRows, uncomment } from '@/test/support/attach';
import { createDatabase, fixture } from '@/test/support/database';

async function attach(script, ...tables) {
  const printed = await init((await createDatabase(script)).url, ...tables);
  const sources = Object.values(sourcesOf(uncomment(printed)));
  expect(sources).toHaveLength(1);
  return { printed, source: sources[0] };
}

const attachField = (name, ...tables) => attach(fixture(`field/${name}.sql`), ...tables);

test('a column whose data happens to read like a state is left alone, and is not printed', async () => {
  const { printed, source } = await attachField('data-column-taken-for-status', 'cleanup_queue');
  expect(source.states.pending).toBe('true');
  expect(printed).not.toMatch(/invoice|object_key/);
  expect(await figuresOf(source)).toMatchObject({ pending: 2, dead: 106 });
  expect(source.replay.move).toBeDefined();
});

test("an app's prefix makes no table an outbox, and a row that failed is not sent", async () => {
  const { source } = await attachField('django-app-prefix');
  expect(await figuresOf(source)).toEqual({ pending: 3, dead: 2, sent: 3, hours: 2 });
  expect(source.replay.set.toSorted()).toEqual(['failed = false', 'published = false', 'retry_count = 0']);
});

test('rows that were pushed to a queue are no backlog, and the time of that push is not their creation', async () => {
  const { source } = await attachField('enqueued-at-taken-for-creation');
  expect(source.columns.createdAt).toBe('created_at');
  expect(await figuresOf(source)).toMatchObject({ pending: 3, dead: 2, hours: 2 });
});

test('a lock with no end puts a row in flight, and a release clears it', async () => {
  const { source } = await attachField('lock-that-never-lapses');
  expect(await figuresOf(source)).toEqual({ pending: 2, inFlight: 1, sent: 3, hours: 2 });
  expect(source.replay.set).toContain('"lockedAt" = NULL');
});

test('a table named outbox is found whatever it holds, and a publication means a relay that reads the WAL', async () => {
  const { source } = await attachField('named-outbox-not-found');
  expect(source.relay.reads).toBe('wal');
});

test("a job's id is a warning that nothing may poll the table", async () => {
  const { source } = await attachField('no-poller-replay');
  expect(source.warnings.replay).toEqual([expect.stringMatching(/assumes that a relay polls.*"jobId"/)]);
});

test('failed rows that have had all their attempts are dead, even beside a value for dead', async () => {
  const { source } = await attachField('old-failed-beside-dead-letter');
  expect(await figuresOf(source)).toEqual({ pending: 0, dead: 5, sent: 1 });
  expect(source.openQuestions).toContainEqual({
    question: "Does the relay try rows that are 'failed' again?",
    affects: ['backlog', 'dead'],
  });
});

test('where no replay is proposed, the reason is the real one', async () => {
  const { printed } = await attachField('give-up-in-flight');
  expect(printed).toContain('No replay can be proposed: states.pending does not say which delivery columns');
});

test.each([
  [
    "an order's own status",
    'status text, published_at timestamptz',
    ["'pending', now()", "'paid', now()", "'completed', null"],
    ['sent', 'sent', 'pending'],
  ],
  [
    'a state that is a place',
    'state text, sent boolean not null',
    ["'Ohio', true", "'Ohio', false", "'Texas', false"],
    ['sent', 'pending', 'pending'],
  ],
  ['one word in a note', 'note text', ["'pending'", "'pending'"], ['pending', 'pending']],
  [
    'an error in the status',
    'status text',
    ["'pending'", "'failed: no route to 10.0.0.7'", "'sent'"],
    ['pending', 'none', 'sent'],
  ],
  [
    'codes that other columns explain',
    'status int not null default 0, sent_at timestamptz, error text',
    ['0, null, null', '1, now(), null', "9, null, 'boom'"],
    ['pending', 'sent', 'dead'],
  ],
])('a column is the delivery state only on evidence: %s', async (_, columns, rows, states) => {
  const { printed, source } =
    await attach(`create table outbox (id int primary key, payload jsonb, ${columns});
    insert into outbox values ${rows.map((row, index) => `(${index}, '{}', ${row})`)}`);
  expect(await statesOfRows(source)).toEqual(states);
  expect(printed).not.toMatch(/Ohio|paid|10\.0|boom/);
  expect(source.openQuestions).not.toEqual([]);
  expect(source.replay?.set ?? []).not.toContainEqual(expect.stringMatching(/^(note|state) /));
});
