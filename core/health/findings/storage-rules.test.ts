import { expect, test } from 'vitest';
import { createDatabase } from '@/test/support/database';
import { attachField } from '@/test/support/field';
import { findingIn, quickReading } from '@/test/support/health';

test('dead TOAST tuples are vacuum-behind, and the space that a vacuum leaves is table-bloated', async () => {
  const { source, sql } = await attachField('toast-bloat');
  const finding = async (code) => findingIn(await quickReading(source), code);
  const polling = { interval: 300 };
  await expect
    .poll(() => finding('vacuum-behind'), polling)
    .toMatchObject({
      message: 'The table has 51,740 dead tuples in TOAST, and autovacuum is switched off for it.',
      evidence: expect.arrayContaining([
        expect.stringMatching(/^About 10\d MB of its 10\d MB can be had back, 10\d MB of it in TOAST/),
      ]),
    });

  await expect
    .poll(async () => (await sql`vacuum analyze outbox`, finding('table-bloated')), polling)
    .toMatchObject({
      severity: 'warning',
      message: expect.stringMatching(/^outbox is bloated. About 10\d MB/),
    });
  await sql`vacuum full outbox`;
  expect((await quickReading(source)).findings).toEqual([]);
});

test('a table full of large values that are live is not bloated', async () => {
  const { source, sql } = await attachField('toast-bloat');
  await sql`truncate outbox`;
  await sql`insert into outbox (payload, published_at) select repeat(md5(n::text), n), now() from generate_series(1, 500) n`;
  await sql`vacuum analyze outbox`;
  const health = await quickReading({ ...source, thresholds: { bloatSize: '100kB' } });
  expect(health.figures.tableBytes.value).toBeGreaterThan(3_000_000);
  expect(health.findings).toEqual([]);
});

test.each([
  [[[-30, 3]], false, 'warning', /runs out of partitions in 3d/],
  [
    [
      [-30, 3],
      [3, 40],
    ],
    false,
    undefined,
  ],
  [
    [
      [-30, 3],
      [4, 40],
    ],
    false,
    'warning',
    /runs out of partitions in 3d/,
  ],
  [[[-0.2, 0.8]], false, undefined],
  [[[-30, -1]], false, 'critical', /no partition for the present time/],
  [
    [
      [-30, -1],
      [20, 50],
    ],
    false,
    'critical',
    /no partition for the present time/,
  ],
  [[[-30, 3]], true, 'notice', /runs out/],
  [[[-30, Infinity]], false, undefined],
])(
  'partitions for the days %j (with a default one: %s) are a finding of severity %s',
  async (days, withDefault, severity, message = /./) => {
    const now = Date.now();
    const limit = (day) =>
      day === Infinity ? 'maxvalue' : `'${new Date(now + day * 86_400_000).toISOString()}'`;
    const partitions = [
      ...days.map(([from, to]) => `for values from (${limit(from)}) to (${limit(to)})`),
      ...(withDefault ? ['default'] : []),
    ];
    const { url } =
      await createDatabase(`create table events (id int, at timestamptz, done boolean, primary key (id, at)) partition by range (at);
    ${partitions.map((bounds, index) => `create table part${index} partition of events ${bounds};`).join('')}`);
    const reading = await quickReading({
      url,
      table: 'events',
      columns: { createdAt: 'at' },
      states: { pending: 'not done', sent: 'done' },
    });
    expect(reading.findings).toMatchObject(
      severity ? [{ code: 'partitions-running-out', severity, message: expect.stringMatching(message) }] : [],
    );
  },
);
