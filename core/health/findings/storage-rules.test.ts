import { expect, test } from 'vitest';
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
