import { and, eq, inArray, type SQL } from 'drizzle-orm';
import { ConsoleError } from '@/contract/errors';
import { type AuditEvent, recordAudit } from '@/core/audit/record-audit';
import { actorName, type Context, requireUser } from '@/core/context';
import { operations, type StoredSignature } from '@/db/schema/operations';

export type StoredOperation = typeof operations.$inferSelect;
export type OperationChanges = Partial<StoredOperation>;

/** Keeps a person whose role is limited to some sources from the operations of the others. */
export function isVisible({ actor }: Context): SQL | undefined {
  return actor.type === 'user' && actor.sources ? inArray(operations.source, actor.sources) : undefined;
}

function found(id: string, [operation]: StoredOperation[]): StoredOperation {
  if (!operation) throw new ConsoleError('not-found', `There is no operation ${id}.`);
  return operation;
}

export async function loadOperation(context: Context, id: string): Promise<StoredOperation> {
  return found(
    id,
    await context.store
      .select()
      .from(operations)
      .where(and(eq(operations.id, id), isVisible(context))),
  );
}

/** Every change of an operation begins with this lock, and takes the audit log's last. */
export async function lockOperation(context: Context, id: string): Promise<StoredOperation> {
  return found(
    id,
    await context.store
      .select()
      .from(operations)
      .where(and(eq(operations.id, id), isVisible(context)))
      .for('no key update'),
  );
}

export async function updateOperation(
  { store }: Context,
  { id }: StoredOperation,
  changes: OperationChanges,
): Promise<void> {
  await store.update(operations).set(changes).where(eq(operations.id, id));
}

export function auditOperation(
  context: Context,
  { id, source, kind }: StoredOperation,
  event: AuditEvent,
): Promise<void> {
  return recordAudit(context, { ...event, source, operation: id, detail: { kind, ...event.detail } });
}

export function doneCount({ applied, skipped, unknown }: StoredOperation): number {
  return applied + skipped + unknown;
}

export function sign(context: Context, reason?: string): StoredSignature {
  return {
    userId: requireUser(context).id,
    by: actorName(context.actor),
    at: context.now().toISOString(),
    reason: reason ?? null,
  };
}
