import { and, count, desc, eq, gt, gte, isNotNull, lte, max, not, or, type SQL, sql } from 'drizzle-orm';
import type { Retention } from '@/contract/api/retention';
import type { Context } from '@/core/context';
import { summarizeOperation } from '@/core/operations/describe-operation';
import { operationColumns, type StoredOperation } from '@/core/operations/stored-operation';
import type { SourceOrGroup } from '@/core/sources/source';
import { operations } from '@/db/schema/operations';
import { isSourceOrItsMember } from '@/db/schema/sources';

const runsListed = 10;
/** Sent, discarded and dead. */
const mostPartsOfRun = 3;

const { number, policyHash } = operations;
const isByPolicy = isNotNull(policyHash);
const isEmptyRun = sql`(${isByPolicy} and ${operations.status} = 'completed' and ${operations.selected} = 0)`;

function purgesOf({ id }: SourceOrGroup, ...conditions: (SQL | undefined)[]): SQL | undefined {
  const wasAskedFor = or(isNotNull(operations.submittedAt), isByPolicy);
  return and(eq(operations.sourceId, id), eq(operations.kind, 'purge'), wasAskedFor, ...conditions);
}

function latestPurges(
  { store }: Context,
  source: SourceOrGroup,
  condition?: SQL,
): Promise<StoredOperation[]> {
  return store
    .select(operationColumns)
    .from(operations)
    .where(purgesOf(source, condition))
    .orderBy(desc(number))
    .limit(runsListed);
}

/** A run of the policy is one purge for each state, of which that of sent rows is the first. */
async function rowsOfRun({ store }: Context, source: SourceOrGroup, part: StoredOperation): Promise<number> {
  if (part.policyHash === null) return part.applied;
  const first = store
    .select({ number: max(number) })
    .from(operations)
    .where(purgesOf(source, isByPolicy, eq(operations.state, 'sent'), lte(number, part.number)));
  const following = await store
    .select({ state: operations.state, applied: operations.applied })
    .from(operations)
    .where(purgesOf(source, isByPolicy, gte(number, first)))
    .orderBy(number)
    .limit(mostPartsOfRun);
  const next = following.findIndex(({ state }, index) => index > 0 && state === 'sent');
  return following.slice(0, next === -1 ? undefined : next).reduce((sum, { applied }) => sum + applied, 0);
}

export async function readPastRuns(
  context: Context,
  source: SourceOrGroup,
): Promise<Pick<Retention, 'runs' | 'lastPurge' | 'emptyRuns'>> {
  const latest = await latestPurges(context, source);
  if (latest.length === 0) return { runs: [] };
  const real = await latestPurges(context, source, not(isEmptyRun));
  const [empty] = await context.store
    .select({ count: count(), lastAt: max(operations.createdAt) })
    .from(operations)
    .where(purgesOf(source, isEmptyRun, gt(number, real[0]?.number ?? 0)));
  const last = real.find(({ applied }) => applied > 0);
  const older = real.filter(({ id }) => !latest.some((run) => run.id === id));
  return {
    runs: [...latest, ...older].map(summarizeOperation),
    ...(last?.startedAt && {
      lastPurge: { rows: await rowsOfRun(context, source, last), at: last.startedAt.toISOString() },
    }),
    ...(empty?.lastAt && { emptyRuns: { count: empty.count, lastAt: empty.lastAt.toISOString() } }),
  };
}

/** When an operation that changed the source's rows last ended. A count that was read before then is out of date. */
export async function latestChangeOf({ store }: Context, { id }: SourceOrGroup): Promise<number | undefined> {
  const [latest] = await store
    .select({ at: max(operations.finishedAt) })
    .from(operations)
    .where(and(isSourceOrItsMember(operations.sourceId, id), gt(operations.applied, 0)));
  return latest?.at?.getTime();
}
