// What a receipt says as each library goes on with a replayed row. The statements are the library's, restated.
import { expect, test } from 'vitest';
import { second } from '@/contract/duration';
import { getReceipt } from '@/core/operations/receipt/get-receipt';
import { createContexts } from '@/test/support/context';
import { runOperation } from '@/test/support/operations';
import { createLibraryTables } from './cases';

async function replay(preset, select, { alter, ...source } = {}) {
  const { url, sql } = await createLibraryTables({ tables: preset, alter });
  const contexts = await createContexts({ orders: { url, writable: true, preset, ...source } });
  const operation = await runOperation(contexts, { select });
  expect(operation).toMatchObject({ status: 'completed', counts: { skipped: 0 } });
  async function outcomes() {
    // Past the receipt that the store keeps for a second viewer.
    contexts.advance(2 * second);
    const receipt = await getReceipt(contexts.viewer, { id: operation.id });
    return Object.fromEntries(receipt.outcomes.map(({ outcome, count }) => [outcome, count]));
  }
  return {
    sql,
    contexts,
    operation,
    expectOutcomes: (expected) => expect.poll(outcomes).toEqual(expected),
  };
}

test('Symfony: a copy that has vanished is gone, and so is a released message', async () => {
  for (const [state, rows] of Object.entries({ dead: 4, inFlight: 1 })) {
    const { sql, expectOutcomes } = await replay(
      'symfony-messenger',
      { state },
      { with: { queue: 'async' } },
    );
    await sql`delete from messenger_messages where queue_name = 'async'`;
    await expectOutcomes({ gone: rows });
  }
});

test('Wolverine: a dead letter moves to the inbox, and is delivered only once it is handled there', async () => {
  const { sql, expectOutcomes } = await replay(
    'wolverine',
    { state: 'dead' },
    {
      alter: `truncate wolverine.wolverine_incoming_envelopes; update wolverine.wolverine_dead_letters set execution_time = now()`,
    },
  );
  const inbox = sql`wolverine.wolverine_incoming_envelopes`;
  const moved = await sql`select * from ${inbox}`;
  const waiting = {
    status: 'Incoming',
    owner_id: 0,
    attempts: 0,
    execution_time: null,
    received_at: 'local://orders',
  };
  expect([...moved]).toMatchObject([waiting, waiting, waiting, waiting]);
  expect(await sql`select from wolverine.wolverine_dead_letters`).toHaveLength(0);

  const [handled, failed, missed] = moved.map(({ id }) => id);
  await sql`update ${inbox} set status = 'Handled' where id = ${handled}`;
  await sql`with failed as (delete from ${inbox} where id = ${failed} returning id, body, message_type)
            insert into wolverine.wolverine_dead_letters (id, body, message_type) table failed`;
  await sql`delete from ${inbox} where id = ${missed}`;
  await expectOutcomes({ delivered: 1, deadAgain: 1, gone: 1, waiting: 1 });
});

test("Wolverine: a source's own replay is not followed by the preset's rule for the inbox", async () => {
  const own = { replay: { set: 'replayable = true' } };
  const { sql, expectOutcomes } = await replay('wolverine', { state: 'dead' }, own);
  await sql`delete from wolverine.wolverine_dead_letters`;
  await expectOutcomes({ gone: 4 });
});

test('Spring Modulith: a row that is set to FAILED waits until the application resubmits it', async () => {
  const { sql, operation, expectOutcomes } = await replay('spring-modulith', { state: 'dead' });
  const warnings = operation.preview.warnings.map(({ message }) => message).join(' ');
  expect(warnings).toMatch(/Nothing is sent until the application resubmits.* would run twice/);

  const [completed, failed] = await sql`
    update event_publication set status = 'RESUBMITTED', completion_attempts = completion_attempts + 1, last_resubmission_date = now()
    where id in (select id from event_publication where status = 'FAILED' limit 2) returning id`;
  await sql`update event_publication set status = 'COMPLETED', completion_date = now() where id = ${completed.id}`;
  await sql`update event_publication set status = 'FAILED' where id = ${failed.id}`;
  await expectOutcomes({ delivered: 1, deadAgain: 1, waiting: 2 });
});

test('Laravel: a job is followed by its uuid, through new rows and past strangers with its key', async () => {
  const { sql, expectOutcomes } = await replay('laravel', { state: 'dead' }, { alter: 'delete from jobs' });
  const [done, retried, failed] =
    await sql`delete from jobs where id < (select max(id) from jobs) returning *`;
  const fail = (id, payload) => sql`
    insert into failed_jobs (id, uuid, connection, queue, payload, exception)
    values (${id}, gen_random_uuid(), 'database', 'default', ${payload}, 'broker is down')`;
  await sql`insert into jobs (queue, payload, attempts, available_at, created_at) values ('default', ${retried.payload}, 1, 0, 0)`;
  await fail(done.id, '{"uuid":"another job"}');
  await fail(500, failed.payload);
  await expectOutcomes({ delivered: 1, deadAgain: 1, waiting: 2 });
});

test('Laravel: a job whose failure is recorded a moment after its row went is not delivered', async () => {
  const { sql, contexts, expectOutcomes } = await replay(
    'laravel',
    { state: 'dead', ids: ['101'] },
    { alter: 'delete from jobs' },
  );
  const [{ payload }] = await sql`delete from jobs returning payload`;
  await expect
    .poll(() => contexts.storeSql`select from operation_rows where outcome_detail is not null`)
    .toHaveLength(1);
  await sql`insert into failed_jobs (uuid, connection, queue, payload, exception) values ('again', 'database', 'default', ${payload}, '')`;
  await expectOutcomes({ deadAgain: 1 });
});

test('db-scheduler: a recurring task that has run is delivered, and a deleted one only gone', async () => {
  const { sql, expectOutcomes } = await replay('db-scheduler', { state: 'retrying' });
  const [recurring, once] =
    await sql`select task_instance, version::int from scheduled_tasks where consecutive_failures > 0`;
  expect(recurring.version).toBe(2);
  await sql`update scheduled_tasks set consecutive_failures = 0, last_success = now() where task_instance = ${recurring.task_instance}`;
  await sql`delete from scheduled_tasks where task_instance = ${once.task_instance}`;
  await expectOutcomes({ delivered: 1, gone: 1 });
});
