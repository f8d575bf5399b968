import { eq, lte } from 'drizzle-orm';
import { minute } from '@/contract/duration';
import { type Context, requireSource } from '@/core/context';
import { assess } from '@/core/health/assess';
import { pointOf, readSparklines, recordHistory } from '@/core/health/history';
import { healthReadings } from '@/db/schema/health';
import { newSamplerState, type SamplerState } from './state';

/** Stores what pages read, ready to serve. A replica that wakes after a freeze cannot overwrite a newer reading. */
export async function storeReading(
  context: Context,
  source: string,
  state: SamplerState,
  sampledAt: Date,
): Promise<void> {
  const { id: sourceId } = requireSource(context, source);
  const assessment = assess(requireSource(context, source), state, sampledAt.getTime());
  const { headline, detail, findings, gap } = assessment;
  await recordHistory(context, source, [pointOf(headline, detail, sampledAt)]);
  const sparklines = await readSparklines(context, source, headline.wal !== null);
  const reading = { sampledAt, summary: { ...headline, findings, gap, sparklines }, detail, memory: state };
  await context.store
    .insert(healthReadings)
    .values({ sourceId, ...reading })
    .onConflictDoUpdate({
      target: healthReadings.sourceId,
      set: reading,
      setWhere: lte(healthReadings.sampledAt, sampledAt),
    });
}

/** The last sampler's state, unless the source's settings have changed or nobody has watched it for a while. */
export async function loadSamplerState(context: Context, source: string): Promise<SamplerState> {
  const { id, settings } = requireSource(context, source);
  const blank = newSamplerState(settings);
  const [stored] = await context.store
    .select({ state: healthReadings.memory, sampledAt: healthReadings.sampledAt })
    .from(healthReadings)
    .where(eq(healthReadings.sourceId, id));
  if (!stored || context.now().getTime() - stored.sampledAt.getTime() > 2 * minute) return blank;
  const state = stored.state as SamplerState;
  return state.fingerprint === blank.fingerprint ? state : blank;
}
