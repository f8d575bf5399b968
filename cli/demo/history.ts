import { eq } from 'drizzle-orm';
import { day } from '@/contract/duration';
import { historySpans } from '@/contract/health';
import { type Context, requireSource } from '@/core/context';
import { recordHistory } from '@/core/health/history';
import { healthHistory } from '@/db/schema/health';
import { services } from '@/demo/schema';
import type { Simulation } from '@/demo/simulation/simulation';

/** A time for each point of each chart, as far back as the seeded rows go. */
function chartTimes(now: number): Date[] {
  const times = Object.values(historySpans).flatMap(({ spanMs, stepMs }) =>
    Array.from({ length: Math.min(spanMs, 7 * day) / stepMs + 1 }, (_, index) => now - index * stepMs),
  );
  return [...new Set(times)].sort((a, b) => a - b).map((time) => new Date(time));
}

/** On the first start, fills the charts with the past week, worked out from the seeded rows. */
export async function recordSeededWeek(context: Context, { pastReadings }: Simulation): Promise<void> {
  const times = chartTimes(context.now().getTime());
  for (const service of services) {
    if (
      (await context.store.$count(
        healthHistory,
        eq(healthHistory.sourceId, requireSource(context, service).id),
      )) > 0
    )
      continue;
    const readings = await pastReadings(service, times);
    // No seeded row was scheduled or replayed, so each was due from the start.
    const points = readings.map((reading) => ({ ...reading, dueAgeSeconds: reading.oldestAgeSeconds }));
    await recordHistory(context, service, points);
  }
}
