import { and, eq, inArray, notInArray, sum } from 'drizzle-orm';
import type { DepartedSource } from '@/contract/api/retention';
import { kindsThat } from '@/contract/kinds';
import type { Context } from '@/core/context';
import { unendedStatuses } from '@/core/operations/transitions';
import { readHolds } from '@/core/protection/holds';
import { archiveChunks } from '@/db/schema/archive';
import { batches, operations } from '@/db/schema/operations';
import { policies } from '@/db/schema/retention';
import { type SourceId, sources } from '@/db/schema/sources';
import { describeHold } from './describe-hold';

interface KnownSource {
  id: SourceId;
  name: string;
}

/** The sources that the store knows and the config lacks. None for a person whose role is limited to some sources. */
export async function readDepartedSources(context: Context): Promise<KnownSource[]> {
  if (context.actor.type === 'user' && context.actor.sources) return [];
  const configured = [...context.sources.values(), ...context.groups.values()].map(({ id }) => id);
  return context.store
    .select({ id: sources.id, name: sources.name })
    .from(sources)
    .where(notInArray(sources.id, configured))
    .orderBy(sources.name);
}

async function describeDeparted(context: Context, { id, name }: KnownSource): Promise<DepartedSource> {
  const { store } = context;
  const isOwn = eq(operations.sourceId, id);
  const [archived] = await store
    .select({ rows: sum(batches.rowCount) })
    .from(operations)
    .innerJoin(
      batches,
      and(eq(batches.operationId, operations.id), notInArray(batches.status, ['staged', 'rolledBack'])),
    )
    .innerJoin(archiveChunks, eq(archiveChunks.batchId, batches.id))
    .where(and(isOwn, inArray(operations.kind, kindsThat('archives'))));
  const holds = (await readHolds(context, id)).filter(({ sourceId }) => sourceId === id);
  return {
    source: name,
    holds: holds.map((hold) => describeHold(context, name, hold)),
    hasApprovedPolicy: (await store.$count(policies, eq(policies.sourceId, id))) > 0,
    archivedRows: Number(archived?.rows ?? 0),
    openOperations: await store.$count(operations, and(isOwn, inArray(operations.status, unendedStatuses))),
    nextStep: `If it was renamed, add \`renamedFrom: ${name}\` to the new source. Otherwise put it back in the config to use any of this.`,
  };
}

/** Those departed sources that have left work behind. */
export async function listDepartedWork(context: Context): Promise<DepartedSource[]> {
  const all = await Promise.all(
    (await readDepartedSources(context)).map((source) => describeDeparted(context, source)),
  );
  return all.filter(
    ({ holds, hasApprovedPolicy, archivedRows, openOperations }) =>
      hasApprovedPolicy || holds.length + archivedRows + openOperations > 0,
  );
}
