import { and, eq, gt, sum } from 'drizzle-orm';
import { kindTraits } from '@/contract/kinds';
import { includesRole, reaches, type Role } from '@/contract/roles';
import { actorFor } from '@/core/actors';
import { type Context, findSource } from '@/core/context';
import { operations } from '@/db/schema/operations';
import { sourceOf, type StoredOperation } from './stored-operation';

/** The allowance is shared by everyone over a window, so that splitting an operation does not get round it. */
export async function isWaived(
  context: Context,
  { sourceId, kind, selected }: StoredOperation,
): Promise<boolean> {
  const approval = findSource(context, sourceId)?.settings.approval;
  const { waivedBy } = kindTraits[kind];
  if (!waivedBy || !approval?.[waivedBy] || approval.approvers === 0) return false;
  const since = new Date(context.now().getTime() - approval.window);
  const [used] = await context.store
    .select({ rows: sum(operations.selected) })
    .from(operations)
    .where(
      and(
        eq(operations.sourceId, sourceId),
        eq(operations.kind, kind),
        eq(operations.waived, true),
        gt(operations.submittedAt, since),
      ),
    );
  return Number(used?.rows ?? 0) + selected <= approval[waivedBy];
}

export function expiryOf(context: Context, operation: StoredOperation): Date {
  return new Date(context.now().getTime() + sourceOf(context, operation).settings.approval.expiry);
}

/** Why the people behind a request could not make it now: roles can change between approval and run. */
export async function whyUnauthorized(
  context: Context,
  operation: StoredOperation,
): Promise<string | undefined> {
  const { requesterId, requestedBy, approvals, brokenGlass, source } = operation;
  const people: { userId: string | null; by: string; role: Role }[] = [
    { userId: requesterId, by: requestedBy, role: 'operator' },
    ...(brokenGlass
      ? [{ ...brokenGlass, role: 'admin' as const }]
      : approvals.map((approval) => ({ ...approval, role: 'approver' as const }))),
  ];
  for (const { userId, by, role } of people) {
    if (userId === null) continue;
    const person = await actorFor(context, userId);
    if (
      !person ||
      !includesRole(person.role, role) ||
      !reaches(person.sources, context.sources.get(source) ?? { name: source })
    ) {
      return `${by} no longer has the ${role} role for this source.`;
    }
  }
  return undefined;
}
