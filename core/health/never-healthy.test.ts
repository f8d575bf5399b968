import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createDatabase } from '@/test/support/database';
import { contents, isKnownScheduled, outboxOf, rowsOf, shapes } from '@/test/support/generated-outbox';
import { quickReading } from '@/test/support/health';

const numRuns = Number(process.env.PROPERTY_RUNS ?? 60);
const seed = Number(process.env.PROPERTY_SEED ?? 1);

test(
  'an old undelivered row never goes with a healthy verdict, unless it is known to be scheduled',
  { timeout: numRuns * 2000 },
  async () => {
    const { url, sql } = await createDatabase();
    const tally = {};
    const property = fc.asyncProperty(shapes, contents, async (shape, content) => {
      const { ddl, source } = outboxOf('box', shape, rowsOf(shape, content));
      await sql.unsafe(`drop table if exists box, box_dead, box_cursor cascade; ${ddl}`);
      const { verdict, findings } = await quickReading({ url, ...source });
      const isStuck = content.old.some((row) => !isKnownScheduled(shape, row));
      const outcome = `${isStuck ? 'stuck' : 'sound'}: ${findings[0]?.code ?? verdict.level}`;
      tally[outcome] = (tally[outcome] ?? 0) + 1;

      if (isStuck) expect(verdict.level, verdict.message).not.toBe('healthy');
      if (shape.isSlow) return;
      // Neither a statement that fails nor a verdict that is never healthy may pass for vigilance.
      expect(findings.filter(({ code }) => code === 'unreachable' || code === 'mis-mapped')).toEqual([]);
      const isFullyMapped = shape.createdAt && (shape.mapsSent || shape.style === 'deletes');
      if (content.old.length === 0 && isFullyMapped) expect(verdict.level, verdict.message).toBe('healthy');
    });
    await fc.assert(property, { numRuns, seed });
    if (process.env.PROPERTY_RUNS) console.table(Object.fromEntries(Object.entries(tally).sort()));
    expect(Object.keys(tally)).toEqual(
      expect.arrayContaining(['sound: healthy', 'stuck: undelivered', 'stuck: no-state']),
    );
  },
);
