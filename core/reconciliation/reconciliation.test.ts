import { expect, test } from 'vitest';
import { readHealth } from '@/core/health/read-health';
import { getReceipt } from '@/core/operations/receipt/get-receipt';
import { createDatabase } from '@/test/support/database';
import { attachOrders, runOperation } from '@/test/support/operations';
import { dead, sentDaysAgo } from '@/test/support/orders';
import { getReconciliation } from './get-reconciliation';
import { listUnconsumed } from './list-unconsumed';
import { runReconciliation } from './run-reconciliation';

const sampling = { budget: 1 };

async function attachInbox(settings, checks) {
  const consumer = await createDatabase(
    'create table inbox (consumer text, id uuid, at timestamp, primary key (consumer, id))',
  );
  const inbox = {
    url: consumer.url,
    timezone: 'Asia/Tokyo',
    table: 'inbox',
    messageId: 'id',
    consumedAt: 'at',
    where: "consumer = 'billing'",
    every: '100ms',
    ...settings,
  };
  const app = await attachOrders({ sampling, inboxes: { billing: inbox }, checks });
  const report = async () => (await getReconciliation(app.viewer, { name: 'orders' })).inboxes[0];
  return {
    ...app,
    consumer,
    report,
    /** Two seconds after they were sent. */
    async consume(where, name = 'billing') {
      const [{ rows }] = await app.orders.sql.unsafe(
        `select json_agg(r)::text as rows from (select message_id as id, published_at + '2s' as at from outbox where ${where}) r`,
      );
      await consumer.sql`insert into inbox select ${name}, id, at at time zone 'Asia/Tokyo' from json_to_recordset(${rows}::text::json) as r(id uuid, at timestamptz)`;
    },
    until: (unconsumed) =>
      expect
        .poll(async () => (await report()).unconsumed)
        .toMatchObject({ value: unconsumed, quality: 'exact' }),
    missing: async () =>
      (await listUnconsumed(app.viewer, { name: 'orders', inbox: 'billing' })).items.map(({ id }) => id),
    codes: async () => (await readHealth(app.viewer, 'orders')).findings.map(({ code }) => code),
  };
}

test('messages that were sent and never consumed are found across pages, and clear once they are resent', async () => {
  const app = await attachInbox({ keep: '7d', expects: "event_type <> 'Internal'" });
  const { add, sql } = app.orders;
  await add(5100, { ...sentDaysAgo(1), occurred_at: "now() - interval '1 day 5 seconds'" });
  await add(1, { ...sentDaysAgo(1), event_type: "'Internal'" });
  await add(1, sentDaysAgo(0));
  await add(1, dead);
  await app.consume('id <= 5100 and id not in (7, 5001)');
  await app.consume('id = 7', 'shipping');
  app.run(runReconciliation);

  await app.until(2);
  expect(await app.missing()).toEqual(['7', '5001']);
  expect(await app.codes()).toEqual(['never-consumed']);
  expect(await app.report()).toMatchObject({ writeToPublish: { p50: 5 }, publishToConsume: { p99: 2 } });

  const resend = await runOperation(app, { select: { state: 'sent', ids: await app.missing() } });
  await app.consume('id = 7');
  expect((await getReceipt(app.viewer, resend)).consumed).toEqual([{ inbox: 'billing', count: 1 }]);
  await app.until(1);
  await sql`update outbox set status = 'discarded' where id = 5001`;
  await app.until(0);
  expect(await app.codes()).toEqual([]);
});

test.each([{ keep: '3d' }, {}])(
  "what the inbox's own retention has removed is not lost: %o",
  async (settings) => {
    const app = await attachInbox({ grace: '0s', ...settings });
    for (const days of [9, 5, 2, 1]) await app.orders.add(1, sentDaysAgo(days));
    await app.consume('id = 3');
    app.run(runReconciliation);
    await app.until(1);

    await app.consumer.sql`delete from inbox`;
    await app.orders.add(1, sentDaysAgo(0));

    await app.until(2);
    expect(await app.missing()).toEqual(['4', '5']);
  },
);

test('a purge can keep what is not consumed, and what has not been compared', async () => {
  const app = await attachInbox({ keep: '30d' });
  await app.orders.add(5, sentDaysAgo(9));
  await app.consume('id <> 2');
  await app.orders.add(1, sentDaysAgo(40));
  const purge = () => runOperation(app, { kind: 'purge', select: { olderThan: '7d', keepUnconsumed: true } });
  expect((await purge()).preview.leftOut).toEqual([{ label: 'Not yet compared with the inboxes', count: 6 }]);

  app.run(runReconciliation);
  await app.until(1);

  expect(await purge()).toMatchObject({
    counts: { applied: 4 },
    preview: {
      leftOut: expect.arrayContaining([
        { label: 'Not consumed', count: 1 },
        { label: 'Sent before an inbox remembers', count: 1 },
      ]),
    },
  });
  expect(await app.missing()).toEqual(['2']);
});

test('an inbox that cannot be read is unknown, not clean', async () => {
  const app = await attachInbox({ table: 'no_inbox' });
  app.run(runReconciliation);
  await expect.poll(app.codes).toEqual(['reconciliation-failing']);
  expect((await app.report()).unconsumed).toMatchObject({
    value: null,
    reason: 'Table no_inbox does not exist.',
  });
});

test('a comparison that cannot be stored is a finding, holds up no check, and is made again', async () => {
  const app = await attachInbox({ keep: '7d' }, { always: { sql: 'select 1' } });
  await app.orders.add(1, sentDaysAgo(1));
  await app.viewer.store.execute('alter table unconsumed_messages add constraint refuses check (false)');
  app.run(runReconciliation);
  await expect
    .poll(async () => (await app.codes()).sort())
    .toEqual(['check-violated', 'reconciliation-failing']);

  await app.viewer.store.execute('alter table unconsumed_messages drop constraint refuses');
  await app.until(1);
  expect(await app.missing()).toEqual(['1']);
});

test("a check's rows are a finding, exact and masked, and a check cannot write", async () => {
  const checks = {
    'no-payload': {
      sql: "select id + 9007199254740992 as ref, 'hunter2' as password from outbox where payload is null;\n",
      every: '100ms',
      severity: 'critical',
    },
    tidy: { sql: "select nextval('outbox_id_seq')" },
  };
  const app = await attachOrders({ sampling, checks });
  await app.orders.add(1, { payload: 'null' });
  app.run(runReconciliation);
  const findings = async () => (await readHealth(app.viewer, 'orders')).findings;

  await expect.poll(findings).toMatchObject([
    {
      code: 'check-violated',
      severity: 'critical',
      message: 'The check no-payload has 1 violation.',
      evidence: [expect.stringMatching(/^ref: 9007199254740993, password: (?!hunter2)/)],
    },
    { code: 'reconciliation-failing', evidence: [expect.stringContaining('read-only transaction')] },
  ]);
  await app.orders.sql`delete from outbox`;
  await expect.poll(findings).toHaveLength(1);
});
