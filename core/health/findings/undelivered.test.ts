import { expect, test } from 'vitest';
import { hour } from '@/contract/duration';
import { loadSamplerStates } from '@/core/health/sampler/store-reading';
import { attachField } from '@/test/support/field';
import { findingIn, quickReading, watchSource } from '@/test/support/health';
import { createOrders, ordersMapping } from '@/test/support/orders';

const ago = (interval) => `now() - interval '${interval}'`;
const inBackoff = { attempt_count: 2, next_attempt_at: ago('-1 day') };
const { dead, ...withoutDead } = ordersMapping.states;
const { createdAt, ...withoutCreatedAt } = ordersMapping.columns;
const codesOf = ({ findings }) => findings.map(({ code }) => code);
const ruledOut = async ({ system }) =>
  (await loadSamplerStates(system, [system.sources.get('orders')]))[0].ruledOut;

test('rows that back off for weeks in a table with no attempts are backlog, and a finding', async () => {
  const { source } = await attachField('backoff-without-attempts');
  const health = await quickReading(source);
  expect(health).toMatchObject({ backlog: { value: 5 }, verdict: { level: 'warning' } });
  expect(Math.round(health.oldestAgeSeconds.value / 86_400)).toBe(21);
  expect(findingIn(health, 'undelivered')).toMatchObject({
    message: '5 rows have been undelivered for over 1h, the oldest for 21d.',
    evidence: [expect.stringContaining('`neverTried: true`')],
  });
  expect((await quickReading({ ...source, neverTried: true })).verdict.level).toBe('healthy');
});

test('undelivered counts every old row, quotes errors masked, obeys its threshold, and is ruled out once they go', async () => {
  const orders = await createOrders();
  await orders.add(70, {
    ...inBackoff,
    occurred_at: ago('2 hours'),
    last_error: "'no mailbox ann@example.com'",
  });
  const patient = { retryingRows: 1000 };
  const watched = await watchSource(orders.source, patient);
  const finding = await watched.finding('undelivered');
  expect(finding.message).toMatch(/^70 rows have been undelivered for over 1h, the oldest for 2h/);
  expect(finding.rows[0].note).toMatch(/2 attempts, next try not yet due, "no mailbox /);
  expect(JSON.stringify(await watched.storeSql`select * from health_readings`)).not.toContain('ann@');
  const bounded = await quickReading({ ...orders.source, sampling: { boundedRows: 60 } });
  expect(findingIn(bounded, 'undelivered').message).toMatch(/^At least 60 rows/);
  expect(await ruledOut(watched)).not.toContain('undelivered');
  expect(
    codesOf(await quickReading({ ...orders.source, thresholds: { ...patient, undeliveredAfter: '3h' } })),
  ).toEqual([]);

  await orders.sql`update outbox set status = 'sent'`;
  await watched.until(({ verdict }) => verdict.level === 'healthy');
  await expect
    .poll(() => ruledOut(watched))
    .toEqual(
      expect.arrayContaining(['undelivered', 'poison-row', 'passed-over', 'no-state', 'times-from-1970']),
    );
});

test('a row that was scheduled long ago is healthy while it is newly due, and only a notice on its first try', async () => {
  const orders = await createOrders();
  await orders.add(1, { occurred_at: ago('9 days'), next_attempt_at: 'now()' });
  expect((await quickReading(orders.source)).verdict.level).toBe('healthy');
  await orders.sql`update outbox set status = 'processing', attempt_count = 1`;
  expect((await quickReading(orders.source)).verdict.level).toBe('notice');
  await orders.sql`update outbox set attempt_count = 2`;
  expect((await quickReading(orders.source)).verdict.level).toBe('warning');
});

test('a row with no time is of unknown age unless it was seen to arrive, and is old once it has been watched for long', async () => {
  const orders = await createOrders({ columns: withoutCreatedAt });
  await orders.add(1, inBackoff);
  const watched = await watchSource(orders.source);
  await watched.until(
    ({ verdict }) => verdict.level === 'unknown' && verdict.message.includes('columns.createdAt'),
  );
  await orders.sql`update outbox set status = 'sent'`;
  await watched.until(({ verdict }) => verdict.level === 'healthy');
  await watched.next();

  await orders.add(1, inBackoff);
  await watched.until(({ verdict }) => verdict.message === '1 row is on the way.');
  await watched.next();
  await orders.sql`update outbox set attempt_count = 3 where id = 2`;
  watched.advance(hour);
  expect((await watched.finding('undelivered')).message).toContain('the oldest for at least 1h');
});

test('poison-row names the row at the head and quotes its error, where there is no dead state', async () => {
  const orders = await createOrders({ states: withoutDead });
  const error = "'Cannot serialize ann@example.com' || chr(10) || '    at send (relay.js:1)'";
  await orders.add(1, { occurred_at: ago('10 minutes'), attempt_count: 412, last_error: error });
  expect(findingIn(await quickReading(orders.source), 'poison-row').severity).toBe('warning');

  await orders.add(30, { occurred_at: ago('9 minutes') });
  const health = await quickReading(orders.source);
  expect(health.verdict).toEqual({
    level: 'critical',
    message: expect.stringMatching(
      /^Row 1, at the head of the table, has failed 412 times in 10m.*: "Cannot serialize \[masked\]@example.com"$/,
    ),
  });
  expect(health.findings[0]).toMatchObject({
    evidence: expect.arrayContaining([expect.stringContaining('30 rows wait behind it')]),
    repairs: [{ kind: 'discard', select: { state: 'pending', ids: ['1'] } }],
  });
  expect(JSON.stringify(health.findings)).not.toContain('Start the relay');

  const onlyError = { createdAt, error: 'last_error' };
  expect((await quickReading({ ...orders.source, columns: onlyError })).verdict.message).toMatch(
    /^Row 1, .*"Cannot serialize/,
  );
  const url = await orders.roleUrl('select (id, status, occurred_at, attempt_count) on outbox');
  const closed = await quickReading({
    ...orders.source,
    url,
    columns: { ...onlyError, attempts: 'attempt_count' },
  });
  expect(closed.verdict.message).toMatch(/^Row 1, .* 412 times in [^:]*$/);
  expect(codesOf(closed)).not.toContain('mis-mapped');

  expect(codesOf(await quickReading({ ...orders.source, states: ordersMapping.states }))).not.toContain(
    'poison-row',
  );
  await orders.sql`update outbox set attempt_count = 400`;
  expect(codesOf(await quickReading(orders.source))).not.toContain('poison-row');
});

test('a dead count or an age that could not be read is not healthy', async () => {
  const slow = { ...ordersMapping.states, dead: "status = 'dead' and pg_sleep(30) is not null" };
  const orders = await createOrders({ states: slow, sampling: { timeout: '300ms' } });
  await orders.sql`create index on outbox (status, occurred_at)`;
  await orders.add(1, { status: "'dead'" });
  expect((await quickReading(orders.source)).verdict.level).not.toBe('healthy');
});

test('stuck-in-flight offers to release its rows or to give them up', async () => {
  const orders = await createOrders({ columns: { createdAt, leaseUntil: 'next_attempt_at' } });
  await orders.add(2, { status: "'processing'", next_attempt_at: "now() + (n - 1.5) * interval '1 hour'" });
  const select = { state: 'inFlight', ids: ['1'] };
  expect(findingIn(await quickReading(orders.source), 'stuck-in-flight').repairs).toEqual([
    { kind: 'replay', select },
    { kind: 'discard', select },
  ]);
});
