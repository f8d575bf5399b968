import { expect, test } from 'vitest';
import { readHealth } from '@/core/health/read-health';
import { runSamplers } from '@/core/health/run-samplers';
import { listMessages } from '@/core/triage/list-messages';
import { createContexts } from '@/test/support/context';
import { createDatabase } from '@/test/support/database';
import { createOrders } from '@/test/support/orders';
import { runDoctor } from './run-doctor';

async function adviceFor({ viewer }) {
  const { checks } = await runDoctor(viewer, { name: 'orders' });
  return checks.filter(({ code, sql }) => code === 'indexes' && sql).flatMap(({ sql }) => sql.split('\n'));
}

async function follow(advice, sql) {
  for (const statement of advice) await sql.unsafe(statement);
}

/** The definitions of the indexes that have handed out rows. A backend reports that when it ends, at the latest. */
async function usedIndexes(sql) {
  const rows =
    await sql`select pg_get_indexdef(indexrelid) as definition from pg_stat_user_indexes where idx_tup_read > 0`;
  return rows.map(({ definition }) => definition).join('\n');
}

test('the sampler and the lists use the advised indexes, and the advice goes away', async () => {
  const { source, sql, add } = await createOrders();
  const status =
    "case n % 50 when 0 then 'pending' when 1 then 'dead' when 2 then 'discarded' else 'sent' end";
  await add(5000, {
    status,
    aggregate_id: 'n',
    occurred_at: "now() - n * interval '1 minute'",
    published_at: 'now()',
  });
  const contexts = await createContexts({ orders: source });

  const advice = await adviceFor(contexts);
  expect(
    advice.map((statement) => statement.replace('CREATE INDEX CONCURRENTLY ON public.outbox ', '')),
  ).toEqual([
    "(occurred_at, id) WHERE status = 'pending';",
    "(occurred_at, id) WHERE status = 'processing';",
    "(occurred_at, id) WHERE status = 'dead';",
    "(occurred_at, id) WHERE status = 'discarded';",
    '(occurred_at, id);',
    "(published_at) WHERE status = 'sent';",
    '(aggregate_id);',
    '(message_id);',
  ]);
  await follow([...advice, 'analyze outbox'], sql);
  expect(await adviceFor(contexts)).toEqual([]);

  // The sampler does not read discarded rows, so only the list can have used that index.
  for (const state of ['discarded', 'sent']) await listMessages(contexts.viewer, { name: 'orders', state });
  const stop = contexts.run(runSamplers);
  await expect
    .poll(() => readHealth(contexts.viewer, 'orders'))
    .toMatchObject({ backlog: { value: 100 }, dead: { value: 100 } });
  await stop();
  await contexts.system.sources.get('orders').outbox.close();
  for (const used of ["'pending'", "'dead'", "'discarded'", /\(occurred_at, id\)$/m])
    await expect.poll(() => usedIndexes(sql)).toMatch(used);
});

test("an index of the owner's that serves a query counts", async () => {
  const { source, sql } = await createOrders();
  await sql`create index on outbox (status, occurred_at)`;
  const advice = await adviceFor(await createContexts({ orders: source }));
  expect(advice.filter((statement) => /'(pending|processing|dead|discarded)'/.test(statement))).toEqual([]);
});

test('advice for a partitioned table, with odd names and a predicate on now(), runs as it stands', async () => {
  const { url, sql } = await createDatabase(`
    create table "Out box" (id int, "Made" timestamptz, "order" text, lease timestamptz, primary key (id)) partition by hash (id);
    create table "Part 0" partition of "Out box" for values with (modulus 2, remainder 0);
    create table part1 partition of "Out box" for values with (modulus 2, remainder 1);`);
  const pending = `("order" = 'new' or "order" is null) and (lease is null or lease < now()) -- not claimed`;
  const contexts = await createContexts({
    orders: { url, table: '"Out box"', columns: { createdAt: '"Made"' }, states: { pending } },
  });

  const advice = await adviceFor(contexts);
  expect(advice).toEqual([
    `CREATE INDEX CONCURRENTLY ON public."Part 0" ("Made", id) WHERE "order" = 'new' or "order" is null;`,
    `CREATE INDEX CONCURRENTLY ON public.part1 ("Made", id) WHERE "order" = 'new' or "order" is null;`,
    `CREATE INDEX ON public."Out box" ("Made", id) WHERE "order" = 'new' or "order" is null;`,
  ]);
  await follow(advice, sql);
  expect(await adviceFor(contexts)).toEqual([]);
  expect(await sql`select from pg_indexes where tablename = 'part1'`).toHaveLength(2);
});
