import { setTimeout as sleep } from 'node:timers/promises';
import postgres from 'postgres';
import { expect, onTestFinished, test } from 'vitest';
import { quickSampling, watchSource } from '@/test/support/health';
import { createOrders, ordersMapping } from '@/test/support/orders';

const anHourAgo = "now() - interval '1 hour'";
const withColumns = (columns) => ({ columns: { ...ordersMapping.columns, ...columns } });

/** Runs a statement again and again, as a writer or a relay does. Returns the function that stops it. */
function keepRunning(orders, statement) {
  let stopped = false;
  const running = (async () => {
    for (; !stopped; await sleep(50)) await orders.sql.unsafe(statement);
  })();
  const stop = () => ((stopped = true), running);
  onTestFinished(stop);
  return stop;
}

const write = (count) => `insert into outbox (status) select 'pending' from generate_series(1, ${count});`;
const relay = (count, set = "status = 'sent', published_at = now()") => `
  update outbox set ${set} where id in (
    select id from outbox where status = 'pending' and coalesce(next_attempt_at <= now(), true)
     order by id limit ${count} for update skip locked);`;

/** Leaves a transaction open after these statements. */
async function openTransaction(orders, statements, name = 'migration') {
  const session = postgres(orders.url, { max: 1, connection: { application_name: name } });
  onTestFinished(() => session.end({ timeout: 0 }));
  const [{ pid }] = await session`select pg_backend_pid() as pid`;
  await session.unsafe(`begin isolation level repeatable read; ${statements}`);
  return { pid, end: () => session.unsafe('rollback') };
}

/** The codes of each reading, until there have been five and they span more than a window. */
async function codesOverAWindow(watched) {
  const first = await watched.next();
  const seen = new Set();
  const readings = new Set();
  await watched.until(({ sampledAt, findings }) => {
    for (const { code } of findings) seen.add(code);
    readings.add(sampledAt);
    return readings.size >= 5 && Date.parse(sampledAt) - Date.parse(first.sampledAt) > 2500;
  });
  return [...seen];
}

test('a quiet outbox raises nothing, and neither do rows that are not yet due', async () => {
  const orders = await createOrders();
  await orders.add(5, { occurred_at: anHourAgo, next_attempt_at: "now() + interval '1 day'" });
  const watched = await watchSource(orders.source);
  expect(await codesOverAWindow(watched)).toEqual([]);
  expect((await watched.health()).verdict).toEqual({ level: 'healthy', message: 'Nothing is waiting.' });
});

test('a busy outbox raises nothing, though it always has a backlog and some rows in backoff', async () => {
  const orders = await createOrders();
  // Dated ahead, so that every window has its deliveries, even one in which this test's relay got no time to run.
  await orders.add(1000, { status: "'sent'", published_at: "now() + interval '1 hour'" });
  await orders.add(25, { attempt_count: 1, next_attempt_at: "now() + interval '1 hour'" });
  keepRunning(orders, relay(1000) + write(40));
  const watched = await watchSource(orders.source, { behindAfter: '1h', stoppedAfter: '1h' });
  expect(await codesOverAWindow(watched)).toEqual([]);
  expect(await watched.health()).toMatchObject({ verdict: { level: 'healthy' }, backlog: { value: 65 } });
});

test('relay-stopped names the oldest rows, gives way to draining, and clears', async () => {
  const orders = await createOrders();
  await orders.add(1000, { occurred_at: `${anHourAgo} + n * interval '1 second'` });
  const watched = await watchSource(orders.source);
  const { finding: stopped, verdict } = await watched.raising('relay-stopped');
  expect(stopped.message).toMatch(/^The relay has stopped: rows have been due for (59m|1h)/);
  expect(stopped.rows.map(({ id }) => id)).toEqual(['1', '2', '3', '4', '5']);
  expect(verdict).toEqual({ level: 'critical', message: stopped.message });

  keepRunning(orders, relay(3));
  const draining = await watched.raising('draining');
  expect(draining.finding.message).toMatch(/will be empty in about \d+[sm]/);
  expect(draining.codes).not.toContain('relay-stopped');
  await orders.sql.unsafe(relay(1000));
  await watched.until(({ verdict }) => verdict.level === 'healthy');
});

test('with no attempts on record, a relay that rolls back on a poison row is named beside a stopped one', async () => {
  const orders = await createOrders({ columns: { createdAt: 'occurred_at' } });
  await orders.add(3, { occurred_at: anHourAgo });
  keepRunning(
    orders,
    `do $$ begin ${relay(10)} raise exception 'poison'; exception when raise_exception then null; end $$`,
  );
  const watched = await watchSource(orders.source);
  const { message, rows } = await watched.finding('relay-stopped');
  expect(message).toContain('has stopped, or is stuck on a poison row');
  expect(rows).toHaveLength(3);
});

test('falling-behind sets in against out', async () => {
  const orders = await createOrders();
  const stop = keepRunning(orders, write(10) + relay(2));
  const watched = await watchSource(orders.source, { stoppedAfter: '1h' });
  expect((await watched.finding('falling-behind')).evidence[0]).toMatch(/rows come in and [\d.]+ go out/);
  await stop();
  await orders.sql.unsafe(relay(100_000));
  await watched.cleared('falling-behind');
});

test('a row that a working relay passes over is overdue', async () => {
  const orders = await createOrders();
  await orders.add(1, { occurred_at: anHourAgo });
  keepRunning(orders, "insert into outbox (status, published_at) values ('sent', now())");
  const watched = await watchSource(orders.source, { stoppedAfter: '1d' });
  const { finding, codes } = await watched.raising('overdue');
  expect(finding.rows).toMatchObject([{ id: '1' }]);
  expect(codes).toEqual(['overdue']);
});

test('a broken broker is a retry-storm, then dead-growing, and not a stopped relay', async () => {
  const orders = await createOrders();
  await orders.add(50);
  const stop = keepRunning(
    orders,
    relay(50, "attempt_count = attempt_count + 1, next_attempt_at = now() + interval '100 ms'"),
  );
  // dead-growing lasts for one window, so the window is long, and the test ends it by moving the clock.
  const sampling = { ...quickSampling.sampling, window: '2m' };
  const watched = await watchSource({ ...orders.source, sampling }, { stoppedAfter: '1h' });
  expect((await watched.finding('retry-storm')).message).toContain('50 rows have failed');
  await watched.until(({ figures }) => figures.retriesPerSecond.value > 0);
  await stop();

  await orders.sql`update outbox set status = 'dead'`;
  expect((await watched.finding('dead-growing')).message).toContain('50 more');
  watched.advance(120_000);
  await watched.next();
  const settled = await watched.until(({ findings }) => findings.length === 0);
  expect(settled.verdict).toEqual({
    level: 'warning',
    message: '50 dead rows wait to be replayed or discarded.',
  });
});

test('a backlog that shrinks because its rows die is not draining', async () => {
  const orders = await createOrders();
  await orders.add(3000, { occurred_at: anHourAgo });
  keepRunning(orders, relay(3, "status = 'dead'"));
  const codes = await codesOverAWindow(await watchSource(orders.source));
  expect(codes).toContain('dead-growing');
  expect(codes).not.toContain('draining');
});

test('stuck-in-flight: a lease that has lapsed', async () => {
  const orders = await createOrders(withColumns({ leaseUntil: 'next_attempt_at' }));
  await orders.add(2, { status: "'processing'", next_attempt_at: "now() + (n - 1.5) * interval '1 hour'" });
  const watched = await watchSource(orders.source);
  expect(await watched.finding('stuck-in-flight')).toMatchObject({
    message: '1 row is stuck in flight.',
    rows: [{ id: '1', state: 'inFlight', note: expect.stringContaining('lease lapsed 30m') }],
  });
  await orders.sql`update outbox set status = 'sent' where id = 1`;
  await watched.cleared('stuck-in-flight');
});

test('stuck-in-flight: a claim that is too old, however old the row', async () => {
  const orders = await createOrders();
  await orders.add(1, { status: "'processing'", occurred_at: anHourAgo });
  const watched = await watchSource(orders.source, { claimTimeout: '1h', overdueAfter: '1d' });
  await watched.next();
  expect((await watched.next()).findings).toEqual([]);
  watched.advance(3_600_000);
  expect((await watched.finding('stuck-in-flight')).rows).toMatchObject([{ id: '1' }]);
});

test('blocked-aggregate names the row that holds the others up, and does not blame the relay', async () => {
  const orders = await createOrders();
  await orders.add(4, {
    aggregate_id: "'ann@example.com'",
    occurred_at: anHourAgo,
    status: "case when n = 1 then 'dead' else 'pending' end",
  });
  await orders.add(2, {
    aggregate_id: "'order-7'",
    occurred_at: anHourAgo,
    attempt_count: '2 - n',
    next_attempt_at: "case when n = 1 then now() + interval '1 hour' end",
  });
  const watched = await watchSource(orders.source);
  const { finding, codes } = await watched.raising('blocked-aggregate');
  expect(finding.message).toBe('4 rows wait behind a failed row, in 2 aggregates.');
  expect(finding.rows).toMatchObject([
    { id: '1', state: 'dead', note: expect.not.stringContaining('ann@') },
    { id: '5', state: 'retrying', note: 'is retrying, and holds up 1 row of order-7' },
  ]);
  expect(codes).toEqual(['blocked-aggregate']);
  await orders.sql`update outbox set status = 'discarded' where id in (1, 5)`;
  await watched.cleared('blocked-aggregate');
});

test('lock-blocked names the backend that has locked the table, and the figures are unknown meanwhile', async () => {
  const orders = await createOrders();
  const watched = await watchSource(orders.source);
  await watched.next();
  const migration = await openTransaction(orders, 'lock table outbox');
  const health = await watched.until(({ backlog }) => backlog.value === null);
  expect(health.findings.map(({ code }) => code)).toEqual(['lock-blocked']);
  await watched.until(({ verdict }) =>
    verdict.message.includes(`backend ${migration.pid} (migration, role postgres) has been open for`),
  );
  await migration.end();
  await watched.until(({ verdict }) => verdict.level === 'healthy');
});

test('lock-blocked sees a relay that waits for a row, and says what a plain role cannot see', async () => {
  const orders = await createOrders();
  await orders.add(1);
  const holder = await openTransaction(orders, 'select from outbox for update');
  const waiting = orders.sql`update outbox set status = 'sent'`.execute();
  const url = await orders.roleUrl('select on outbox');
  const watched = await watchSource({ ...orders.source, url }, { stoppedAfter: '1h' });
  const { message, evidence, sql } = await watched.finding('lock-blocked');
  expect(message).toMatch(new RegExp(`backend ${holder.pid} .* for at least .* 1 backend is waiting`));
  expect(evidence[0]).toContain('not visible');

  await orders.sql.unsafe(sql);
  await watched.until(({ findings }) => findings[0].evidence[0] === 'Its session is idle in transaction.');
  await holder.end();
  await waiting;
  await watched.cleared('lock-blocked');
});

test('lock-blocked suspects an idle transaction whose rows a skipping relay passes over', async () => {
  const orders = await createOrders();
  await orders.add(1, { occurred_at: anHourAgo });
  const holder = await openTransaction(orders, 'select from outbox for update');
  keepRunning(orders, write(1) + relay(10));
  const watched = await watchSource(orders.source, { stoppedAfter: '500ms' });
  expect((await watched.finding('lock-blocked')).message).toContain(`backend ${holder.pid}`);
});

test('vacuum-behind names the old transaction, and without one a table that autovacuum leaves out', async () => {
  const orders = await createOrders();
  const report = await openTransaction(orders, 'select pg_current_xact_id()', 'report');
  await orders.add(12_000, { status: "'sent'" });
  await orders.sql.unsafe(
    'delete from outbox; alter table outbox set (autovacuum_enabled = off); analyze outbox',
  );
  const watched = await watchSource(orders.source);
  await watched.until(({ verdict }) =>
    verdict.message.includes(`dead tuples, and the transaction of backend ${report.pid} (report`),
  );
  await report.end();
  await watched.until(({ verdict }) => verdict.message.includes('autovacuum is switched off'));
  const { sql } = await watched.finding('vacuum-behind');
  await expect
    .poll(async () => (await orders.sql.unsafe(sql), watched.codes()), { interval: 300 })
    .toEqual([]);
});

test('table-growing: past the size limit, or old delivered rows and no policy', async () => {
  const orders = await createOrders();
  await orders.add(2000, { status: "'sent'", published_at: "now() - interval '90 days'" });
  const [old, large, kept] = await Promise.all([
    watchSource(orders.source),
    watchSource(orders.source, { tableSize: '100 kB' }),
    watchSource({ ...orders.source, retention: { keep: '100d' } }),
  ]);
  expect((await old.finding('table-growing')).message).toMatch(/delivered 90d.* no retention policy/);
  expect((await large.finding('table-growing')).message).toContain('past its limit of 100 kB');
  await kept.until(({ figures }) => figures.tableBytes.value !== null);
  expect(await kept.codes()).not.toContain('table-growing');
  await orders.sql`truncate outbox`;
  await Promise.all([old.cleared('table-growing'), large.cleared('table-growing')]);
});
