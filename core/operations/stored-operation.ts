import { and, eq, getTableColumns, type SQL, sql } from 'drizzle-orm';
import type { ChangeSummary } from '@/contract/change-summary';
import { ConsoleError } from '@/contract/errors';
import { kindTraits, type OperationKind } from '@/contract/kinds';
import { type AuditEvent, recordAudit } from '@/core/audit/record-audit';
import { actorName, type Context, findSource, requireUser, visibleSources } from '@/core/context';
import type { Source, SourceOrGroup } from '@/core/sources/source';
import { operations, type StoredSignature } from '@/db/schema/operations';
import { groupNameOf, isSourceNamed, sourceNameOf } from '@/db/schema/sources';
import { findGroup } from '@/core/sources/groups';
import type { NamedSource } from '@/contract/roles';

export type StoredOperation = typeof operations.$inferSelect & {
  /** The name that its source has now. */
  source: string;
  /** If that is a member. */
  sourceGroup: string | null;
  /** The store is a restored copy of the one that last wrote this operation. */
  storeWasRestored: boolean;
  unacknowledged: boolean;
};

export const storeWasRestored = sql<boolean>`${operations.storeIdentity} <> (select store_identity())`;

/** Stored as the reason of each operation that it voided, and found by this text. */
export const presetCorrected =
  "An upgrade corrected the source's preset, which changes the rows or the statements of this operation.";

export const wasVoidedByPreset = sql<boolean>`${operations.statusReason} is not distinct from ${presetCorrected}`;

/**
 * It was requested, has ended without doing what it was for, and nobody has acknowledged that. A cancel is no failure,
 * and an automatic replay whose rows die again is tried again.
 */
export const didNotWork = sql<boolean>`(${operations.acknowledgedAt} is null and ${operations.submittedAt} is not null and ${operations.finishedAt} is not null
  and (${operations.status} = 'failed' or ${wasVoidedByPreset} or ${operations.unknown} + ${operations.rolledBack} > 0
    or coalesce(${operations.erasure} @? '$.certificate.remaining.* ? (@ > 0)', false)
    or (${operations.undelivered} > 0 and ${operations.policyHash} is null)
    or (${operations.status} = 'completed' and ${operations.applied} = 0 and ${operations.selected} > 0 and ${operations.policyHash} is null)))`;

export const wasRejected = sql<boolean>`(${operations.acknowledgedAt} is null and ${operations.status} = 'rejected')`;

export const operationColumns = {
  ...getTableColumns(operations),
  source: sourceNameOf(operations.sourceId),
  sourceGroup: groupNameOf(operations.sourceId),
  storeWasRestored,
  unacknowledged: sql<boolean>`(${didNotWork} or ${wasRejected})`,
};

/** For reading thousands of operations: what they select and would change is most of their size. */
const {
  selection: _selection,
  change: _change,
  changeSummary: _summary,
  preview: _preview,
  ...briefColumns
} = operationColumns;
export { briefColumns };
export type BriefOperation = Pick<StoredOperation, keyof typeof briefColumns>;

/** A status changes through `changeStatus` alone. */
export type OperationChanges = Partial<Omit<typeof operations.$inferSelect, 'status'>> & { status?: never };

/** Keeps a person whose role is limited to some sources from the operations of the others. */
export function isVisible({ actor }: Context): SQL | undefined {
  const visible = visibleSources(actor);
  return visible ? isSourceNamed(operations.sourceId, visible) : undefined;
}

/** What roles on an operation go by. It needs no config, so it holds for a source that has left. */
export function namedSourceOf({
  source,
  sourceGroup,
}: Pick<StoredOperation, 'source' | 'sourceGroup'>): NamedSource {
  return { name: source, group: sourceGroup };
}

function found<Operation>(id: string, [operation]: Operation[]): Operation {
  if (!operation) throw new ConsoleError('not-found', `There is no operation ${id}.`);
  return operation;
}

export function sourceOf(context: Context, { sourceId, source }: StoredOperation): Source {
  const found = findSource(context, sourceId);
  if (!found) throw new ConsoleError('not-found', `There is no source named ${source}.`);
  return found;
}

/** The source or the group that it is on, if this process's config has that. */
export function findTarget(
  context: Context,
  { sourceId, hasParts }: Pick<StoredOperation, 'sourceId' | 'hasParts'>,
): SourceOrGroup | undefined {
  return hasParts ? findGroup(context, sourceId) : findSource(context, sourceId);
}

export function targetOf(context: Context, operation: StoredOperation): SourceOrGroup {
  return findTarget(context, operation) ?? sourceOf(context, operation);
}

export async function loadOperation(context: Context, id: string): Promise<StoredOperation> {
  return found(
    id,
    await context.store
      .select(operationColumns)
      .from(operations)
      .where(and(eq(operations.id, id), isVisible(context))),
  );
}

/** For a runner, which reads its operation before each batch: building the query costs more than running it. */
export function operationLoader({ store }: Context, id: string): () => Promise<StoredOperation> {
  const query = store
    .select(operationColumns)
    .from(operations)
    .where(eq(operations.id, id))
    .prepare('operation');
  return async () => found(id, await query.execute());
}

/** Every change takes this lock first, then those of the operation's parts, and the audit log's last, so that no two deadlock. */
export async function lockOperation(context: Context, id: string): Promise<StoredOperation> {
  return found(
    id,
    await context.store
      .select(operationColumns)
      .from(operations)
      .where(and(eq(operations.id, id), isVisible(context)))
      .for('no key update'),
  );
}

/** Takes the lock of `lockOperation`, but reads again only what can change between two batches. */
export async function lockProgress<Operation extends StoredOperation>(
  { store }: Context,
  operation: Operation,
): Promise<Operation> {
  const { id, status, selected, applied, skipped, unknown, sweep } = operations;
  const progress = await store
    .select({ status, selected, applied, skipped, unknown, sweep })
    .from(operations)
    .where(eq(id, operation.id))
    .for('no key update');
  return { ...operation, ...found(operation.id, progress) };
}

/** What people have said of an operation on a group holds for its parts too. */
const sharedWithParts = [
  'reason',
  'submittedAt',
  'approvals',
  'approvalsNeeded',
  'brokenGlass',
  'review',
  'rowsPerSecond',
  'approvedRowsPerSecond',
];

export async function shareWithParts(
  { store }: Context,
  { id, hasParts }: StoredOperation,
  changes: OperationChanges,
): Promise<void> {
  const shared = hasParts ? Object.entries(changes).filter(([name]) => sharedWithParts.includes(name)) : [];
  if (shared.length > 0)
    await store.update(operations).set(Object.fromEntries(shared)).where(eq(operations.parentId, id));
}

export async function updateOperation(
  context: Context,
  operation: StoredOperation,
  changes: OperationChanges,
): Promise<void> {
  await context.store.update(operations).set(changes).where(eq(operations.id, operation.id));
  await shareWithParts(context, operation, changes);
}

export function auditOperation(
  context: Context,
  { id, source, kind, parentId }: StoredOperation,
  event: AuditEvent,
): Promise<void> {
  return recordAudit(context, {
    ...event,
    source,
    operation: id,
    detail: { kind, partOf: parentId ?? undefined, ...event.detail },
  });
}

/** A rule of automatic replay started it. */
export function isAutoReplay({
  kind,
  policyHash,
}: {
  kind: OperationKind;
  policyHash?: string | null;
}): boolean {
  return !!policyHash && kindTraits[kind].followsDelivery;
}

export function doneCount({
  applied,
  skipped,
  unknown,
}: Pick<StoredOperation, 'applied' | 'skipped' | 'unknown'>): number {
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

export type StartedOperation = StoredOperation & { changeSummary: ChangeSummary };
