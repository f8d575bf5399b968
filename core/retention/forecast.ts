import type { Forecast } from '@/contract/api/retention';
import type { Context } from '@/core/context';
import { requireRetention } from '@/core/policies/approval';
import { ticksAfter } from '@/core/policies/schedule';
import { readProtection } from '@/core/protection/read-protection';
import type { Source } from '@/core/sources/source';
import { agesOf } from './policy-requests';

/** What the policy's next run would delete, of the rows that are there now. */
export async function readForecast(context: Context, source: Source): Promise<Forecast> {
  const retention = requireRetention(source);
  const now = context.now();
  const [runAt = now] = ticksAfter(retention, now);
  const untilRun = runAt.getTime() - now.getTime();
  const protection = await readProtection(context, source, retention);
  const { changes, sweeps } = source.outbox;
  const items = [];
  for (const { state, age } of agesOf(retention)) {
    const byType = Object.entries(state === 'sent' ? retention.byType : {}).map(
      ([type, typeAge]) => [type, typeAge - untilRun] as const,
    );
    const cutoffs = await changes.cutoffs(age - untilRun, Object.fromEntries(byType));
    const { rows, quality } = await sweeps.count({ repair: 'purge', state, cutoffs, protection });
    items.push({ state, rows: { value: rows, quality, at: now.toISOString() } });
  }
  return { runAt: runAt.toISOString(), items };
}
