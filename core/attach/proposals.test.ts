import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { figuresOf, init, sourcesOf, uncomment } from '@/test/support/attach';
import { createContexts } from '@/test/support/context';
import { createDatabase, fixture } from '@/test/support/database';
import { runOperation } from '@/test/support/operations';

async function attach(file, ...tables) {
  const database = await createDatabase(fixture(file));
  const printed = uncomment(await init(database.url, ...tables));
  return { ...database, sources: sourcesOf(printed), contexts: await createContexts(parse(printed).sources) };
}

const counts = async (source) => ({ ...(await figuresOf(source)), hours: undefined });

test.each([
  ['hand-made.sql', ['integration_outbox']],
  [
    'framework-habits.sql',
    ['all_sent-outbox', 'empty_unchecked-outbox', 'french_unindexed-outbox', 'letters-outbox'],
  ],
])(
  'in %s, each proposed replay makes the dead rows pending, or else the sent ones',
  async (file, withoutReplay) => {
    const { sources, contexts } = await attach(file);
    expect(Object.keys(sources).filter((name) => !sources[name].replay)).toEqual(withoutReplay);

    async function replay([name, source]) {
      const before = await counts(source);
      const state = ['dead', 'sent'].find((one) => before[one] > 0);
      if (!state || !source.replay) return;
      const { status, counts: done } = await runOperation(contexts, { source: name, select: { state } });
      expect({ name, status, applied: done.applied }).toEqual({
        name,
        status: 'completed',
        applied: before[state],
      });
      expect({ name, ...(await counts(source)) }).toEqual({
        name,
        ...before,
        [state]: 0,
        pending: before.pending + before[state],
      });
    }
    // All at once, these would be refused at the server's limit of connections.
    const entries = Object.entries(sources);
    while (entries.length > 0) await Promise.all(entries.splice(0, 3).map(replay));
  },
);

test('a replayed row gets back its id and loses the marks of its death', async () => {
  const { sql, contexts } = await attach(
    'framework-habits.sql',
    'renamed.order_outbox',
    'prisma.OutboxEvent',
    'ef_once.OutboxMessages',
  );
  const [{ original_id: id }] = await sql`select original_id from renamed.order_outbox_dead_letters`;
  await Promise.all([...contexts.system.sources.keys()].map((source) => runOperation(contexts, { source })));

  expect(await sql`select payload, status from renamed.order_outbox where id = ${id}`).toEqual([
    { payload: { a: 1 }, status: 'pending' },
  ]);
  expect(await sql`select "retryCount", "lockedBy" from prisma."OutboxEvent" where id = 'c'`).toEqual([
    { retryCount: 0, lockedBy: null },
  ]);
  expect(await sql`select from ef_once."OutboxMessages" where "Error" is not null`).toHaveLength(0);
});

test('a discard works with the proposed setting, and with none', async () => {
  const { sources, contexts } = await attach(
    'framework-habits.sql',
    'prisma.OutboxEvent',
    'rails.outbox_entries',
    'limits.outbox',
  );
  await Promise.all(
    Object.keys(sources).map((source) => runOperation(contexts, { source, kind: 'discard' })),
  );

  const after = await Promise.all(Object.values(sources).map(figuresOf));
  expect(after.map(({ dead, discarded }) => [dead, discarded])).toEqual([
    [0, 1],
    [0, 2],
    [0, undefined],
  ]);
});
