import { createHmac } from 'node:crypto';
import { and, eq, gt, gte, lt, notExists } from 'drizzle-orm';
import { messageEndpoints } from '@/contract/api/messages';
import { minute, second } from '@/contract/duration';
import type { Causes } from '@/contract/message';
import { defineAction } from '@/core/action';
import type { Context } from '@/core/context';
import { requireSourceOrGroup } from '@/core/sources/groups';
import { isGroup, membersOf, type SourceOrGroup } from '@/core/sources/source';
import { optionalWrite } from '@/db/optional-write';
import { causeReadings } from '@/db/schema/causes';
import { operations } from '@/db/schema/operations';
import { isSourceNamed } from '@/db/schema/sources';
import type { RowQuery } from '@/outbox/row-query';
import { readCauses } from './causes/read-causes';
import { readGroupCauses } from './groups/group-causes';
import { likeliestFirst } from './groups/likeliest-first';
import { checkSelection } from './selection/selection';

/** A reading is kept fifty times as long as it took, so that causes use 2% of the source's time. */
function lifetimeOf(tookMs: number): number {
  return Math.min(Math.max(50 * tookMs, 15 * second), 10 * minute);
}

/** A stored reading is not used if an operation has changed rows since it was made. */
async function storedCauses(
  context: Context,
  key: string,
  name: string,
  since?: string,
): Promise<Causes | undefined> {
  const { store } = context;
  const endedSince = store
    .select({ id: operations.id })
    .from(operations)
    .where(
      and(
        isSourceNamed(operations.sourceId, [name]),
        gt(operations.applied, 0),
        gte(operations.finishedAt, causeReadings.readAt),
      ),
    );
  const [reading] = await store
    .select()
    .from(causeReadings)
    .where(
      and(
        eq(causeReadings.key, key),
        gt(causeReadings.expiresAt, context.now()),
        since ? gte(causeReadings.readAt, new Date(since)) : undefined,
        notExists(endedSince),
      ),
    );
  return reading && (JSON.parse(reading.causes) as Causes);
}

async function readAndStore(
  context: Context,
  key: string,
  source: SourceOrGroup,
  query: RowQuery,
): Promise<Causes> {
  const readAt = context.now();
  const read = await (isGroup(source)
    ? readGroupCauses(await likeliestFirst(context, source, query.state), query)
    : readCauses(source, query));
  const causes = { ...read, at: readAt.toISOString() };
  const now = context.now().getTime();
  const reading = {
    causes: JSON.stringify(causes),
    readAt,
    expiresAt: new Date(now + lifetimeOf(now - readAt.getTime())),
  };
  await optionalWrite(context.store.delete(causeReadings).where(lt(causeReadings.expiresAt, readAt)));
  await optionalWrite(
    context.store
      .insert(causeReadings)
      .values({ key, ...reading })
      .onConflictDoUpdate({ target: causeReadings.key, set: reading }),
  );
  return causes;
}

export const listCauses = defineAction(
  messageEndpoints.listCauses,
  async (context, { name, state, q, since }) => {
    const source = requireSourceOrGroup(context, name);
    // Keyed, since the settings hold the source's password.
    const key = createHmac('sha256', context.secret)
      .update(JSON.stringify([name, source.settings, state, q ?? '', membersOf(source).map(({ id }) => id)]))
      .digest('hex');
    const stored = await storedCauses(context, key, name, since);
    if (stored) return stored;

    const { query } = checkSelection(source.settings, { state, q });
    const { causesInProgress: inProgress } = context;
    const reading =
      inProgress.get(key) ?? readAndStore(context, key, source, query).finally(() => inProgress.delete(key));
    inProgress.set(key, reading);
    return reading;
  },
);
