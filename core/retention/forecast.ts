import type { Forecast } from '@/contract/api/retention';
import { agesOf } from '@/contract/config/retention';
import { stateLabels } from '@/contract/states';
import { countOf } from '@/contract/wording';
import type { Context } from '@/core/context';
import { findApproval, mostRowsOf, requireRetention } from '@/core/policies/approval';
import { ticksAfter } from '@/core/policies/schedule';
import { readProtection } from '@/core/protection/read-protection';
import { unconsumedWarnings } from '@/core/protection/unconsumed-warnings';
import type { Source } from '@/core/sources/source';

/** What the policy's next run would delete, of the rows that are there now. */
export async function readForecast(context: Context, source: Source): Promise<Forecast> {
  const retention = requireRetention(source);
  const now = context.now();
  const [runAt = now] = ticksAfter(retention, now);
  const untilRun = runAt.getTime() - now.getTime();
  const protection = await readProtection(context, source, retention);
  const { changes, sweeps } = source.outbox;
  const approved = await findApproval(context, source);
  const mostRows = approved ? await mostRowsOf(context, source, approved) : retention.mostRows;
  const items = [];
  const warnings = [];
  for (const { state, age } of agesOf(retention)) {
    const byType = Object.entries(state === 'sent' ? retention.byType : {}).map(
      ([type, typeAge]) => [type, typeAge - untilRun] as const,
    );
    const cutoffs = await changes.cutoffs(age - untilRun, Object.fromEntries(byType));
    const selection = { repair: 'purge' as const, state, cutoffs, protection };
    const { rows, quality } = await sweeps.count(selection);
    if (mostRows !== undefined && rows > mostRows)
      warnings.push(
        `The ${stateLabels[state]} rows are more than the ${countOf(mostRows, 'row')} that a run may delete, so their purge will wait for a person.`,
      );
    for (const { message } of await unconsumedWarnings(context, source, selection, age))
      warnings.push(message);
    items.push({ state, rows: { value: rows, quality, at: now.toISOString() } });
  }
  return { runAt: runAt.toISOString(), items, ...(warnings.length > 0 && { warnings }) };
}
