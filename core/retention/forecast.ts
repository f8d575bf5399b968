import type { Forecast } from '@/contract/api/retention';
import type { Context } from '@/core/context';
import { measureSweep } from '@/core/operations/dry-run/measure-sweep';
import { repairScope } from '@/outbox/postgres/changes/plan-change';
import { protectedFromPurge } from '@/outbox/postgres/purge/protection';
import { isPastCutoffs, readCutoffs } from '@/outbox/postgres/purge/sweep';
import type { Source } from '@/outbox/source';
import { readProtection } from './read-protection';
import { agesOf, requireRetention } from './policy';
import { ticksAfter } from './schedule';

/** What the policy's next run would delete, of the rows that are there now. */
export async function readForecast(context: Context, source: Source): Promise<Forecast> {
  const retention = requireRetention(source);
  const now = context.now();
  const [runAt = now] = ticksAfter(retention, now);
  const untilRun = runAt.getTime() - now.getTime();
  const protection = await readProtection(context, source, retention);
  const items = [];
  for (const { state, age } of agesOf(retention)) {
    const byType = Object.entries(state === 'sent' ? retention.byType : {}).map(
      ([type, typeAge]) => [type, typeAge - untilRun] as const,
    );
    const { scope, cutoffs, exclusions } = await source.read(async (transaction, mapping) => {
      const scope = repairScope(mapping, 'purge', state);
      return {
        scope,
        cutoffs: await readCutoffs(transaction, age - untilRun, Object.fromEntries(byType)),
        exclusions: protectedFromPurge(mapping, scope, protection),
      };
    });
    const { rows, quality } = await measureSweep(source, scope, isPastCutoffs(scope, cutoffs), exclusions);
    items.push({ state, rows: { value: rows, quality, at: now.toISOString() } });
  }
  return { runAt: runAt.toISOString(), items };
}
