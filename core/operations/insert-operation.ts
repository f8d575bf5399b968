import { kindTraits } from '@/contract/kinds';
import { actorName, type Context } from '@/core/context';
import { addressHashOf, bindingOf, connectionHashOf } from '@/core/sources/binding';
import type { Source } from '@/core/sources/source';
import { operations } from '@/db/schema/operations';
import { erasureColumns, recordMaskedValues } from './erasure/request';
import { auditOperation, operationColumns, type StoredOperation } from './stored-operation';

export type OperationRequest = Pick<StoredOperation, 'kind' | 'selection' | 'archive'> &
  Partial<Pick<StoredOperation, 'change' | 'policyHash'>>;

/** The runner picks it up and makes its dry run. */
export async function insertOperation(
  context: Context,
  source: Source,
  request: OperationRequest & Pick<typeof operations.$inferInsert, 'state'>,
): Promise<StoredOperation> {
  const { actor } = context;
  const { id: sourceId, settings } = source;
  const [operation] = await context.store
    .insert(operations)
    .values({
      ...request,
      ...(kindTraits[request.kind].erases && erasureColumns(context, source, request.selection.q ?? '')),
      sourceId,
      mappingHash: bindingOf(context, settings).mapping,
      addressHash: addressHashOf(context, settings),
      connectionHash: connectionHashOf(context, source),
      status: 'previewing',
      requesterId: actor.type === 'user' ? actor.id : null,
      requestedBy: actorName(actor),
      approvalsNeeded: settings.approval.approvers,
      createdAt: context.now(),
    })
    .returning(operationColumns);
  if (!operation) throw new Error('The store returned no operation.');
  // A filter can quote a payload, so only its presence is recorded.
  const { ids, q, ...selection } = request.selection;
  const detail = {
    ...selection,
    state: request.state,
    ids: ids?.length,
    filtered: Boolean(q),
    archive: operation.archive,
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
