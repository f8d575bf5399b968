import { expect, test } from 'vitest';
import { init, initFromQuery, sourcesOf, statesOfRows } from '@/test/support/attach';
import { createDatabase } from '@/test/support/database';

/** An outbox in which nothing has failed yet. */
const createOutbox = (check = '') =>
  createDatabase(`
    create table outbox (id int primary key, payload jsonb, created_at timestamptz not null default now(),
      status text not null ${check}, attempts int not null default 0, max_attempts int not null default 3);
    insert into outbox (id, status) values (1, 'new'), (2, 'sent')`);

const failureQuestion = expect.objectContaining({
  question: 'Which value of status does a row get when the relay gives it up?',
  affects: ['dead'],
});

test.each([
  ["status = 'new'", 'pending'],
  ["status = 'new' and attempts < 3", 'dead'],
])('a status that first appears later is dead, for a relay that picks %s', async (condition, afterTries) => {
  const { url, sql } = await createOutbox();
  const { outbox } = sourcesOf(await initFromQuery(url, `select * from outbox where ${condition}`));
  await sql`insert into outbox (id, status, attempts) values (3, 'failed', 3), (4, 'new', 3)`;
  expect(await statesOfRows(outbox)).toEqual(['pending', 'sent', 'dead', afterTries]);
  expect(outbox.openQuestions).toContainEqual(failureQuestion);
});

test('no further status is expected of a relay that picks its failed rows up to a limit', async () => {
  const { url } = await createOutbox();
  const query = "select * from outbox where status in ('new', 'failed') and attempts < 3";
  const { outbox } = sourcesOf(await initFromQuery(url, query));
  expect(outbox.states.dead).toBe("status IN ('new', 'failed') AND attempts >= 3");
});

test('without the query, a limit alone leaves open whether a status means dead too', async () => {
  const [open, checked] = [await createOutbox(), await createOutbox("check (status in ('new', 'sent'))")];
  expect(sourcesOf(await init(open.url)).outbox.openQuestions).toContainEqual(failureQuestion);
  expect(sourcesOf(await init(checked.url)).outbox.openQuestions).not.toContainEqual(failureQuestion);
});
