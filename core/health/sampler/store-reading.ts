import { inArray, sql } from 'drizzle-orm';
import { minute } from '@/contract/duration';
import type { Context } from '@/core/context';
import { assess } from '@/core/health/assess';
import { pointOf, readAllSparklines, recordHistories } from '@/core/health/history';
import type { Source } from '@/core/sources/source';
import { healthReadings } from '@/db/schema/health';
import { newSamplerState, type SamplerState } from './state';

/**
 * Stores what pages read, ready to serve, in three statements however many there are. A replica that wakes after a
 * freeze cannot overwrite a newer reading.
 */
export async function storeReadings(
  context: Context,
  readings: { source: Source; state: SamplerState }[],
  sampledAt: Date,
): Promise<void> {
  const assessed = readings.map(({ source, state }) => ({
    source,
    state,
    ...assess(source, state, sampledAt.getTime()),
  }));
  await recordHistories(
    context,
    assessed.map(({ source, headline, detail }) => ({
      source,
      points: [pointOf(headline, detail, sampledAt)],
    })),
  );
  const sparklines = await readAllSparklines(
    context,
    assessed.map(({ source, headline }) => ({ source, isWal: headline.wal !== null })),
  );
  await context.store
    .insert(healthReadings)
    .values(
      assessed.map(({ source, state, headline, detail, findings, gap }) => ({
        sourceId: source.id,
        sampledAt,
        summary: { ...headline, findings, gap, sparklines: sparklines(source) },
        detail,
        memory: state,
      })),
    )
    .onConflictDoUpdate({
      target: healthReadings.sourceId,
      set: {
        sampledAt: sql`excluded.sampled_at`,
        summary: sql`excluded.summary`,
        detail: sql`excluded.detail`,
        memory: sql`excluded.memory`,
      },
      setWhere: sql`${healthReadings.sampledAt} <= excluded.sampled_at`,
    });
}

/** The last sampler's state of each source, unless its settings have changed or nobody has watched it for a while. */
export async function loadSamplerStates(context: Context, sources: Source[]): Promise<SamplerState[]> {
  const rows = await context.store
    .select({
      id: healthReadings.sourceId,
      state: healthReadings.memory,
      sampledAt: healthReadings.sampledAt,
    })
    .from(healthReadings)
    .where(
      inArray(
        healthReadings.sourceId,
        sources.map(({ id }) => id),
      ),
    );
  const recent = rows.filter(({ sampledAt }) => context.now().getTime() - sampledAt.getTime() <= 2 * minute);
  const stored = new Map(recent.map(({ id, state }) => [id, state as SamplerState]));
  return sources.map(({ id, settings }) => {
    const [blank, state] = [newSamplerState(settings), stored.get(id)];
    return state?.fingerprint === blank.fingerprint ? state : blank;
  });
}
