import { kindTraits } from '@/contract/kinds';
import { actorName, type Context } from '@/core/context';
import { addressHashOf, bindingOf, connectionHashOf } from '@/core/sources/binding';
import { isGroup, membersOf, type Source, type SourceOrGroup } from '@/core/sources/source';
import { operations } from '@/db/schema/operations';
import { erasureColumns, recordMaskedValues } from './erasure/request';
import { auditOperation, operationColumns, type StoredOperation } from './stored-operation';
import type { Selection } from '@/contract/operation';
import { limitDryRuns } from './dry-run/limit-dry-runs';

type NewOperation = typeof operations.$inferInsert;

export type OperationRequest = Pick<StoredOperation, 'kind' | 'selection' | 'archive'> &
  Partial<Pick<StoredOperation, 'change' | 'policyHash'>>;

type CheckedRequest = OperationRequest & Pick<NewOperation, 'state'>;

function newOperation(context: Context, source: SourceOrGroup, request: CheckedRequest): NewOperation {
  const { actor } = context;
  const { id: sourceId, settings } = source;
  return {
    ...request,
    ...(kindTraits[request.kind].erases && erasureColumns(context, source, request.selection.q ?? '')),
    // Only its parts keep a group's change, where an erasure can tell whose row it is for.
    ...(isGroup(source) && { hasParts: true, change: null }),
    sourceId,
    mappingHash: bindingOf(context, settings).mapping,
    addressHash: addressHashOf(context, settings),
    connectionHash: connectionHashOf(context, source),
    status: 'previewing',
    requesterId: actor.type === 'user' ? actor.id : null,
    requestedBy: actorName(actor),
    approvalsNeeded: settings.approval.approvers,
    createdAt: context.now(),
  };
}

async function insertParts(
  context: Context,
  parent: StoredOperation,
  request: CheckedRequest,
  selections: Map<Source, Selection>,
): Promise<void> {
  const parts = [...selections].map(([member, selection]) => {
    const policyHash = request.policyHash && bindingOf(context, member.settings).policy;
    const part = newOperation(context, member, { ...request, selection, policyHash });
    // The parent has counted them against its requester's limit.
    return { ...part, parentId: parent.id, erasure: part.erasure && { ...part.erasure, maskedValues: 0 } };
  });
  await context.store.insert(operations).values(parts);
}

/** The runner picks it up and makes its dry run. A group's has a part for each of `selections`, by default for each member. */
export async function insertOperation(
  context: Context,
  source: SourceOrGroup,
  request: CheckedRequest,
  selections = new Map(membersOf(source).map((member) => [member, request.selection])),
): Promise<StoredOperation> {
  const [operation] = await context.store
    .insert(operations)
    .values(newOperation(context, source, request))
    .returning(operationColumns);
  if (!operation) throw new Error('The store returned no operation.');
  await limitDryRuns(context, operation);
  if (operation.hasParts) await insertParts(context, operation, request, selections);
  // A filter can quote a payload, so only its presence is recorded.
  const { ids, q, ...selection } = request.selection;
  const detail = {
    ...selection,
    state: request.state,
    ids: ids?.length,
    filtered: Boolean(q),
    archive: operation.archive,
    members: operation.hasParts ? selections.size : undefined,
    change: request.change ? Object.keys(request.change) : undefined,
  };
  await auditOperation(context, operation, { action: 'operation.created', detail });
  if (request.change?.payload !== undefined)
    await auditOperation(context, operation, {
      action: 'message.revealed',
      reason: 'To replace its payload',
      detail: { message: ids?.[0], state: request.state },
    });
  await recordMaskedValues(context, operation);
  return operation;
}
