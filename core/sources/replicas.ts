import { isDeepStrictEqual } from 'node:util';
import { and, eq, gt, inArray, isNull, lt, ne, or, sql, type SQL } from 'drizzle-orm';
import { operationKinds } from '@/contract/kinds';
import { states } from '@/contract/states';
import type { Context } from '@/core/context';
import { repeat } from '@/core/repeat';
import { textArray } from '@/db/columns';
import { operations } from '@/db/schema/operations';
import { replicas } from '@/db/schema/replicas';
import { policies } from '@/db/schema/retention';
import type { SourceId } from '@/db/schema/sources';
import {
  addressHashOf,
  bindingOf,
  connectionHashOf,
  operationHashesOf,
  policyHashesOf,
  standingHashesOf,
} from './binding';
import type { Work } from './same-work';
import type { SourceOrGroup } from './source';

interface BoundWork extends Work {
  sourceId: SourceId;
  connectionHash: string | null;
  mappingHash: string;
  policyHash: string | null;
}

const keyOf = (sourceId: SourceId, connectionHash: string | null, hash: string): string =>
  `${sourceId} ${connectionHash} ${hash}`;

const storeClock = sql`clock_timestamp()`;
const takeoverOf = ({ config }: Context): SQL =>
  sql`${config.takeoverAfter}::float8 * interval '1 millisecond'`;

/** The hash of an earlier preset holds only for some kinds and states, so it is published with each of them. */
const withWork = (hash: string, { kind, state }: Work): string => `${hash} ${kind} ${state}`;

function runnableHashes(context: Context, { settings }: SourceOrGroup): string[] {
  const current = bindingOf(context, settings).versions.map(({ mapping }) => mapping);
  const earlier = operationKinds
    .flatMap((kind) => states.map((state) => ({ kind, state })))
    .flatMap((work) =>
      operationHashesOf(context, settings, work)
        .filter((hash) => !current.includes(hash))
        .map((hash) => withWork(hash, work)),
    );
  return [...current, ...earlier, ...standingHashesOf(context, settings)];
}

const knownKeys = new WeakMap<SourceOrGroup, string[]>();

function keysOf(context: Context, source: SourceOrGroup): string[] {
  const connectionHash = connectionHashOf(context, source);
  const keys =
    knownKeys.get(source) ??
    runnableHashes(context, source).map((hash) => keyOf(source.id, connectionHash, hash));
  knownKeys.set(source, keys);
  return keys;
}

function bindingsOf(context: Context): string[] {
  return [...context.sources.values(), ...context.groups.values()]
    .filter(({ settings }) => settings.writable)
    .flatMap((source) => keysOf(context, source));
}

/** Work that the first release left has no record of where the driver connects, so it gets today's. */
async function bindReleasedWork(context: Context): Promise<void> {
  for (const source of context.sources.values()) {
    // That release had no groups.
    if (source.group !== undefined) continue;
    const connectionHash = connectionHashOf(context, source);
    await context.store
      .update(operations)
      .set({ connectionHash })
      .where(
        and(
          eq(operations.sourceId, source.id),
          isNull(operations.connectionHash),
          eq(operations.addressHash, addressHashOf(context, source.settings)),
        ),
      );
    await context.store
      .update(policies)
      .set({ connectionHash })
      .where(
        and(
          eq(policies.sourceId, source.id),
          isNull(policies.connectionHash),
          inArray(policies.hash, policyHashesOf(context, source.settings)),
        ),
      );
  }
}

/** Keeps telling the other replicas what this one can run, until the signal fires. */
export function publishBindings(context: Context, signal: AbortSignal): Promise<void> {
  const { store, replica: id } = context;
  const wasSilent = lt(replicas.seenAt, sql`${storeClock} - ${takeoverOf(context)}`);
  const patientUntil = sql`case when ${wasSilent} then ${storeClock} + ${takeoverOf(context)} else ${replicas.patientUntil} end`;
  let published: string[] | undefined;
  return repeat(context, context.config.takeoverAfter / 4, signal, async () => {
    const bindings = bindingsOf(context);
    const isNew = !isDeepStrictEqual(bindings, published);
    await store
      .insert(replicas)
      .values({ id, bindings, seenAt: storeClock, patientUntil: storeClock })
      .onConflictDoUpdate({
        target: replicas.id,
        set: { seenAt: storeClock, patientUntil, ...(isNew && { bindings }) },
      });
    if (!isNew) return;
    await bindReleasedWork(context);
    await store.delete(replicas).where(lt(replicas.seenAt, sql`${storeClock} - interval '1 day'`));
    published = bindings;
  });
}

/** Whether another replica could run this within `takeoverAfter`, or has not had the time to say so since the store came back. */
export async function mayRunElsewhere(context: Context, work: BoundWork): Promise<boolean> {
  const key = keyOf(work.sourceId, work.connectionHash, work.policyHash ?? work.mappingHash);
  const keys = textArray([key, withWork(key, work)]);
  const isLive = sql`${replicas.seenAt} > ${storeClock} - ${takeoverOf(context)}`;
  const anotherCan = and(ne(replicas.id, context.replica), isLive, sql`${keys} && ${replicas.bindings}`);
  const cannotKnow = and(
    eq(replicas.id, context.replica),
    or(sql`not (${isLive})`, gt(replicas.patientUntil, storeClock)),
  );
  return (await context.store.$count(replicas, or(anotherCan, cannotKnow))) > 0;
}

/** This one, and the others that have been heard from within `takeoverAfter`. */
export async function countReplicas(context: Context): Promise<number> {
  const isLive = sql`${replicas.seenAt} > ${storeClock} - ${takeoverOf(context)}`;
  return 1 + (await context.store.$count(replicas, and(ne(replicas.id, context.replica), isLive)));
}

/**
 * Tells whether the config that was last run had a standing approval in force. Undefined if no replica has said.
 * A group publishes none of its own, so nothing is known of its approvals.
 */
export async function readStandingApprovals({
  store,
}: Context): Promise<
  | ((policy: Pick<typeof policies.$inferSelect, 'sourceId' | 'connectionHash' | 'hash'>) => boolean)
  | undefined
> {
  const lately = sql`(select max(seen_at) from ${replicas}) - interval '10 seconds'`;
  const rows = await store
    .select({ bindings: replicas.bindings })
    .from(replicas)
    .where(gt(replicas.seenAt, lately));
  if (rows.length === 0) return undefined;
  const keys = new Set(rows.flatMap(({ bindings }) => bindings));
  return ({ sourceId, connectionHash, hash }) => keys.has(keyOf(sourceId, connectionHash, hash));
}
