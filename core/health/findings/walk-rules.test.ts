import { expect, test } from 'vitest';
import { createDatabase, fixture } from '@/test/support/database';
import { attachField } from '@/test/support/field';
import { findingIn, mended, quickReading, quickSampling, watchSource } from '@/test/support/health';
import { createOrders, ordersMapping } from '@/test/support/orders';

const old = { occurred_at: "now() - interval '3 days'" };

test('messages whose state row is gone are in no state, and dead once the YAML is pasted', async () => {
  const { url } = await createDatabase(fixture('field/masstransit-orphans.sql'));
  const preset = { url, preset: 'masstransit' };
  const health = await quickReading(preset);
  expect(health.verdict).toEqual({
    level: 'warning',
    message: expect.stringMatching(/^4 rows are in no state.* 3d old/),
  });
  expect(await quickReading(mended(preset, health.findings[0]))).toMatchObject({
    dead: { value: 4 },
    findings: [],
  });
});

test('each status in no state is named, with the state that it suggests', async () => {
  const orders = await createOrders({
    states: { ...ordersMapping.states, pending: "status = 'pending' and attempt_count < 5" },
  });
  await orders.sql`alter table outbox alter status drop not null`;
  await orders.add(1, { ...old, status: "'retry'", next_attempt_at: "now() + interval '1 day'" });
  await orders.add(2, { ...old, attempt_count: 5 });
  await orders.add(4, { ...old, status: "'o''dd'" });
  await orders.add(8, { ...old, status: 'null' });
  await orders.add(16, { ...old, status: "'published'" });
  await orders.add(1, { next_attempt_at: "now() + interval '1 day'" });
  const finding = findingIn(await quickReading(orders.source), 'no-state');
  expect(finding.message).toMatch(/^31 rows are in no state/);
  expect(finding.evidence).toContain("4 rows with the status `o'dd`, such as row 4, may be dead.");
  expect(await quickReading(mended(orders.source, finding))).toMatchObject({
    figures: { pending: { value: 2 } },
    dead: { value: 14 },
    findings: [],
  });
});

test('where only the pending rows are mapped, finished ones are a notice, and others a warning', async () => {
  const orders = await createOrders({ states: { pending: 'published_at is null and attempt_count < 5' } });
  await orders.add(3, { ...old, published_at: 'now()' });
  const health = await quickReading(orders.source);
  expect(health.verdict.level).toBe('notice');
  await orders.add(1, { ...old, attempt_count: 5 });
  const finding = findingIn(await quickReading(orders.source), 'no-state');
  expect(finding.severity).toBe('warning');
  expect(await quickReading(mended(orders.source, finding))).toMatchObject({
    dead: { value: 1 },
    findings: [],
  });
});

test('a large table is searched a stretch at a time, says so meanwhile, and keeps a finding until its rows are gone', async () => {
  const sampling = { ...quickSampling.sampling, interval: '50ms', boundedRows: 100 };
  const orders = await createOrders({ sampling });
  // To the planner, the table is now large.
  await orders.sql.unsafe(`alter database ${orders.name} set seq_page_cost = 100000`);
  await orders.add(550, { ...old, status: "case when n = 333 then 'lost' else 'sent' end" });
  expect((await quickReading(orders.source, 0)).verdict).toEqual({
    level: 'notice',
    message: expect.stringContaining('Only a part of the table has been searched'),
  });
  expect(findingIn(await quickReading(orders.source), 'no-state')).toBeDefined();

  const watched = await watchSource(orders.source);
  expect((await watched.finding('no-state')).message).toMatch(/^At least 1 row is in no state/);
  for (let reading = 0; reading < 8; reading++)
    expect(findingIn(await watched.next(), 'no-state')).toBeDefined();
  await orders.sql`update outbox set status = 'sent'`;
  await watched.until(({ verdict }) => verdict.message === 'Nothing is waiting.');
  expect((await quickReading(orders.source)).verdict.level).toBe('healthy');

  await orders.add(1, { ...old, status: "'lost'" });
  expect((await quickReading(orders.source)).verdict.level).toBe('unknown');
  await watched.finding('no-state');
});

test('times from 1970 are a finding in any state or table, but not as the finish time of a waiting row', async () => {
  const { source } = await attachField('purge-by-1970-age');
  expect(findingIn(await quickReading(source), 'times-from-1970').message).toMatch(
    /^24 rows have a time from the 1970s/,
  );

  const orders = await createOrders();
  await orders.add(1, { published_at: "'epoch'" });
  expect((await quickReading(orders.source)).findings).toEqual([]);
  await orders.sql.unsafe(
    "create table failed (like outbox including all); insert into failed (occurred_at) values ('epoch')",
  );
  const states = { ...ordersMapping.states, dead: { table: 'failed' } };
  expect(findingIn(await quickReading({ ...orders.source, states }), 'times-from-1970')).toBeDefined();
  await orders.sql`update outbox set status = 'sent'`;
  expect(findingIn(await quickReading(orders.source), 'times-from-1970').evidence[0]).toContain(
    'Row 1 has one',
  );
});
