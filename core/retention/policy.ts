import { and, desc, eq } from 'drizzle-orm';
import type { RetentionSettings } from '@/contract/config/retention';
import { describeDuration } from '@/contract/duration';
import { ConsoleError } from '@/contract/errors';
import type { State } from '@/contract/states';
import type { Context } from '@/core/context';
import { policyHashOf } from '@/core/operations/binding';
import type { OperationRequest } from '@/core/operations/insert-operation';
import type { StoredOperation } from '@/core/operations/stored-operation';
import { operations } from '@/db/schema/operations';
import { policies } from '@/db/schema/retention';
import type { Source } from '@/outbox/source';

export type ApprovedPolicy = typeof policies.$inferSelect;

export function requireRetention({ name, settings }: Source): RetentionSettings {
  if (!settings.retention)
    throw new ConsoleError('not-supported', `The source ${name} has no \`retention\` setting.`);
  return settings.retention;
}

/** Each state that the policy purges, with the age at which it does. */
export function agesOf({
  keep,
  keepDiscarded,
  keepDead,
}: RetentionSettings): { state: State; age: number }[] {
  const ages = [
    ['sent', keep],
    ['discarded', keepDiscarded],
    ['dead', keepDead],
  ] as const;
  return ages.flatMap(([state, age]) => (age === undefined ? [] : [{ state, age }]));
}

/** What each run asks for. Undelivered rows are archived whatever the policy says. */
export function policyRequests(retention: RetentionSettings): (OperationRequest & { state: State })[] {
  return agesOf(retention).map(({ state, age }) => ({
    kind: 'purge',
    state,
    selection: { state, olderThan: describeDuration(age) },
    archive: retention.archive || state !== 'sent',
  }));
}

/** The approval of the very policy that the config has now. */
export async function findApproval(
  context: Context,
  { name, settings }: Source,
): Promise<ApprovedPolicy | undefined> {
  const [approved] = await context.store
    .select()
    .from(policies)
    .where(and(eq(policies.source, name), eq(policies.hash, policyHashOf(context, settings))));
  return approved;
}

/** The operations of the policy's latest run: one for each state, made at the same moment. */
export async function readLatestRun(
  { store }: Context,
  { source, hash }: ApprovedPolicy,
): Promise<StoredOperation[]> {
  const latest = await store
    .select()
    .from(operations)
    .where(and(eq(operations.source, source), eq(operations.policyHash, hash)))
    .orderBy(desc(operations.number))
    .limit(3);
  return latest.filter(({ state }, index) => latest.findIndex((other) => other.state === state) === index);
}

/** The guard for a policy whose runs are expected to be of this size. */
export function mostRowsFor(expectedRows: number): number {
  return Math.max(3 * expectedRows, 10_000);
}
