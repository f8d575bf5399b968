import { expect, test } from 'vitest';
import { minute } from '@/contract/duration';
import { createDatabase, fixture } from '@/test/support/database';
import { findingIn, mended, quickReading, watchSource } from '@/test/support/health';
import { dryRun, runOperation } from '@/test/support/operations';
import { createContexts } from '@/test/support/context';
import { createOrders, dead } from '@/test/support/orders';

const ago = (interval) => `now() - interval '${interval}'`;
const old = { occurred_at: ago('3 days') };
const sentLately = { status: "'sent'", occurred_at: ago('1 hour'), published_at: ago('1 hour') };
const codesOf = ({ findings }) => findings.map(({ code }) => code);
const counts = (backlog, dead) => ({ backlog: { value: backlog }, dead: { value: dead }, findings: [] });

test('old failed rows that the relay never takes are passed over, and do not show that it has stopped', async () => {
  const { url } = await createDatabase(fixture('field/old-failed-beside-dead-letter.sql'));
  const source = {
    url,
    table: 'outbox_events',
    columns: {
      createdAt: '"createdAt"',
      finishedAt: '"processedAt"',
      attempts: 'attempts',
      error: '"lastError"',
    },
    states: {
      pending: "status in ('pending', 'failed')",
      dead: "status = 'dead_letter'",
      sent: "status = 'processed'",
    },
  };
  const health = await quickReading(source);
  expect(codesOf(health)).toEqual(['passed-over', 'overdue']);
  expect(health.findings[0]).toMatchObject({
    message: '3 rows have been passed over for up to 30d, while newer ones were delivered.',
    evidence: [expect.stringContaining('has been delivered'), expect.stringContaining('status `failed`')],
  });
  expect(await quickReading(mended(source, health.findings[0]))).toMatchObject(counts(0, 5));
});

test.each([
  ['an error', { last_error: "'boom'" }, 'an error'],
  ['an attempt', { attempt_count: 1 }, '1 attempt'],
  ['a type', { event_type: "'It''s odd'" }, "type `It's odd`"],
  ['a type that looks like a variable', { event_type: "'${HOME}'" }, 'type `${HOME}`'],
  ['nothing', {}, 'Neither'],
])('passed-over rows that %s sets apart are dead once the YAML is pasted', async (_, columns, evidence) => {
  const orders = await createOrders();
  await orders.add(4, { ...old, ...columns });
  await orders.add(5, sentLately);
  await orders.add(1, { occurred_at: "now() + interval '1 minute'" });
  const finding = findingIn(await quickReading(orders.source), 'passed-over');
  expect(finding.evidence[1]).toContain(evidence);
  expect(await quickReading(mended(orders.source, finding))).toMatchObject(counts(1, 4));
});

test('a stopped relay is not taken for a wrong mapping, nor hidden by one', async () => {
  const orders = await createOrders();
  await orders.add(5, { ...sentLately, occurred_at: ago('4 days') });
  await orders.add(5, { ...old, attempt_count: 3 });
  await orders.add(5, { occurred_at: ago('20 minutes') });
  expect(codesOf(await quickReading(orders.source))).toEqual(['relay-stopped']);
  await orders.add(1, sentLately);
  expect(codesOf(await quickReading(orders.source))).toEqual(['relay-stopped', 'attempts-pile-up']);
});

test('attempts that pile up at one number: the YAML makes them dead, and lets a replay bring them back', async () => {
  const orders = await createOrders({
    states: { pending: "status in ('pending', 'failed')", sent: "status = 'sent'" },
    replay: { set: ["status = 'pending'"] },
  });
  await orders.add(25, { ...old, status: "'failed'", attempt_count: 8 });
  await orders.add(2, { status: "'failed'", attempt_count: 3, next_attempt_at: ago('-1 minute') });
  await orders.add(5, sentLately);
  const health = await quickReading(orders.source);
  expect(health.verdict.message).toMatch(/^25 rows have stopped at 8 attempts/);
  expect(codesOf(health)).not.toContain('poison-row');

  const source = mended(orders.source, health.findings[0]);
  expect(await quickReading(source)).toMatchObject(counts(2, 25));
  await runOperation(await createContexts({ orders: source }), {});
  expect(await quickReading(source)).toMatchObject({ backlog: { value: 27 }, dead: { value: 0 } });
});

test('rows that are still being retried in step are no pile', async () => {
  const orders = await createOrders({ columns: { createdAt: 'occurred_at', attempts: 'attempt_count' } });
  await orders.add(5, { ...old, attempt_count: 3 });
  const watched = await watchSource(orders.source);
  await watched.finding('attempts-pile-up');
  await orders.sql`update outbox set attempt_count = 4`;
  await watched.cleared('attempts-pile-up');
});

test('where nothing polls the table, replayed rows raise a finding, and nothing says to start the relay', async () => {
  const { url, sql } = await createDatabase(fixture('field/no-poller-replay.sql'));
  const source = {
    url,
    writable: true,
    table: '"NotificationOutbox"',
    columns: {
      createdAt: '"createdAt"',
      dueAt: '"scheduledFor"',
      finishedAt: '"sentAt"',
      attempts: '"retryCount"',
    },
    states: {
      pending: "status in ('pending', 'failed')",
      inFlight: "status = 'enqueued'",
      dead: "status = 'dead_letter'",
      sent: "status = 'sent'",
    },
    replay: { set: ["status = 'pending'", '"retryCount" = 0', '"scheduledFor" = now()'] },
  };
  const watched = await watchSource(source, { stoppedAfter: '500ms' });
  const replay = await runOperation(watched, {});
  const health = await watched.until((reading) => codesOf(reading).join() === 'relay-stopped,replay-ignored');
  expect(health.verdict.message).toContain('or nothing polls the table');
  expect(health.findings[1]).toMatchObject({
    message: expect.stringMatching(/^3 replayed rows have not been picked up/),
    evidence: expect.arrayContaining([expect.stringContaining('`jobId`')]),
  });
  const { preview } = await dryRun(watched, {});
  expect(preview.warnings.map(({ code }) => code)).toContain('replay-ignored');
  expect(JSON.stringify([health, preview])).not.toMatch(/Start the relay|need no replay|relay runs again/);

  await runOperation(watched, { kind: 'recall', select: { operation: replay.id } });
  await watched.cleared('replay-ignored');
  expect(await sql`select from "NotificationOutbox" where status = 'dead_letter'`).toHaveLength(3);
  await expect(
    dryRun(await watched.restart({ orders: mended(source, health.findings[1]) }), {}),
  ).rejects.toThrow('Nothing picks up a replayed row');
});

test('a replay that leaves the attempts at their limit is ignored by a working relay, until the YAML resets them', async () => {
  const orders = await createOrders({ replay: { set: ["status = 'pending'", 'next_attempt_at = now()'] } });
  await orders.add(2, { ...dead, ...old });
  const watched = await watchSource(orders.source, { stoppedAfter: '500ms' });
  await runOperation(watched, {});
  const relay = () =>
    orders.sql`update outbox set status = 'sent', published_at = now() where status = 'pending' and attempt_count < 5`;
  await expect
    .poll(
      async () => (
        await orders.add(1),
        await relay(),
        findingIn(await watched.health(), 'replay-ignored')?.evidence[0]
      ),
      { interval: 200 },
    )
    .toContain('has taken newer rows');
  const finding = await watched.finding('replay-ignored');
  expect(finding.yaml).toContain('attempt_count = 0');

  await runOperation(await createContexts({ orders: mended(orders.source, finding) }), {
    select: { state: 'retrying' },
  });
  await relay();
  await watched.until(({ verdict }) => verdict.level === 'healthy');
});

test('replayed rows that wait beside others for a stopped relay are not called ignored', async () => {
  const orders = await createOrders();
  await orders.add(2, dead);
  await orders.add(2, { occurred_at: ago('1 minute') });
  const watched = await watchSource(orders.source);
  await runOperation(watched, {});
  watched.advance(minute);
  await watched.next();
  const health = await watched.until((reading) => !!findingIn(reading, 'relay-stopped'));
  expect(findingIn(health, 'relay-stopped').nextStep).toContain('Start the relay');
  expect(findingIn(health, 'replay-ignored')).toBeUndefined();
});
