import { and, eq, gt, sum } from 'drizzle-orm';
import { kindTraits } from '@/contract/kinds';
import { hasRoleOn, type Role } from '@/contract/roles';
import { actorFor } from '@/core/actors';
import { type Context } from '@/core/context';
import { operations } from '@/db/schema/operations';
import { findTarget, namedSourceOf, type StoredOperation, targetOf } from './stored-operation';
import { isSourceNamed } from '@/db/schema/sources';

/** The members of a group have one allowance. */
export function allowanceOwnerOf({ sources }: Context, { source }: StoredOperation): string {
  return sources.get(source)?.group ?? source;
}

/** The allowance is shared by everyone over a window, so that splitting an operation does not get round it. */
export async function isWaived(context: Context, operation: StoredOperation): Promise<boolean> {
  const { kind, selected } = operation;
  const approval = findTarget(context, operation)?.settings.approval;
  const { waivedBy } = kindTraits[kind];
  if (!waivedBy || !approval?.[waivedBy] || approval.approvers === 0) return false;
  const since = new Date(context.now().getTime() - approval.window);
  const [used] = await context.store
    .select({ rows: sum(operations.selected) })
    .from(operations)
    .where(
      and(
        isSourceNamed(operations.sourceId, [allowanceOwnerOf(context, operation)]),
        eq(operations.kind, kind),
        eq(operations.waived, true),
        gt(operations.submittedAt, since),
      ),
    );
  return Number(used?.rows ?? 0) + selected <= approval[waivedBy];
}

export function expiryOf(context: Context, operation: StoredOperation): Date {
  return new Date(context.now().getTime() + targetOf(context, operation).settings.approval.expiry);
}

export function breakGlassRoleOf(context: Context, operation: StoredOperation): Role {
  return findTarget(context, operation)?.settings.approval.breakGlass ?? 'admin';
}

/** Why the people behind a request could not make it now: roles can change between approval and run. */
export async function whyUnauthorized(
  context: Context,
  operation: StoredOperation,
): Promise<string | undefined> {
  const { requesterId, requestedBy, approvals, brokenGlass } = operation;
  const people: { userId: string | null; by: string; role: Role }[] = [
    { userId: requesterId, by: requestedBy, role: 'operator' },
    ...(brokenGlass
      ? [{ ...brokenGlass, role: breakGlassRoleOf(context, operation) }]
      : approvals.map((approval) => ({ ...approval, role: 'approver' as const }))),
  ];
  for (const { userId, by, role } of people) {
    if (userId === null) continue;
    const person = await actorFor(context, userId);
    if (!person || !hasRoleOn(person, role, namedSourceOf(operation))) {
      return `${by} no longer has the ${role} role for this source.`;
    }
  }
  return undefined;
}
