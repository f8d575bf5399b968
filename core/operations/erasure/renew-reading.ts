import { setTimeout as sleep } from 'node:timers/promises';
import { and, eq, gt, gte, sql } from 'drizzle-orm';
import { minute } from '@/contract/duration';
import type { Context } from '@/core/context';
import { samplerLeaseOf } from '@/core/health/sampler/watch';
import type { Source } from '@/core/sources/source';
import { healthReadings, readRequests } from '@/db/schema/health';
import { leases } from '@/db/schema/leases';

const pollMs = 100;

/**
 * A sampler has its last reading in memory, and would store an erased row's error again. This has it read everything
 * anew, and waits for that while a sampler is running, but no longer than a minute.
 */
export async function renewReading({ store, now }: Context, source: Source): Promise<void> {
  const sourceId = source.id;
  const isSampled = and(eq(leases.name, samplerLeaseOf(source)), gt(leases.expiresAt, sql`now()`));
  let stillRequestedAt = now();
  await store.insert(readRequests).values({ sourceId }).onConflictDoNothing();
  for (const until = Date.now() + minute; Date.now() < until; await sleep(pollMs)) {
    if ((await store.$count(leases, isSampled)) === 0) return;
    const askedAt = now();
    const isRenewed = and(
      eq(healthReadings.sourceId, sourceId),
      gte(healthReadings.sampledAt, stillRequestedAt),
    );
    if ((await store.$count(readRequests, eq(readRequests.sourceId, sourceId))) > 0)
      stillRequestedAt = askedAt;
    else if ((await store.$count(healthReadings, isRenewed)) > 0) return;
  }
}
