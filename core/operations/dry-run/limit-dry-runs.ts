import { and, eq, isNull } from 'drizzle-orm';
import { ConsoleError } from '@/contract/errors';
import { limits } from '@/contract/limits';
import type { Context } from '@/core/context';
import type { StoredOperation } from '@/core/operations/stored-operation';
import { lockName } from '@/db/advisory-lock';
import { operations } from '@/db/schema/operations';

/** Call it in the transaction that has just inserted the operation, which a refusal rolls back. */
export async function limitDryRuns(
  { store }: Context,
  { requesterId, parentId }: StoredOperation,
): Promise<void> {
  if (requesterId === null || parentId !== null) return;
  await lockName(store, `dry runs ${requesterId}`);
  const unfinished = and(
    eq(operations.status, 'previewing'),
    eq(operations.requesterId, requesterId),
    isNull(operations.parentId),
  );
  if ((await store.$count(operations, unfinished)) <= limits.dryRunsAtOnce) return;
  throw new ConsoleError(
    'too-many-requests',
    `You have ${limits.dryRunsAtOnce} dry runs that have not finished, the most that one person can have. Wait for one, or cancel it.`,
  );
}
