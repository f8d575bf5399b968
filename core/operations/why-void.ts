import { type Context, findSource } from '@/core/context';
import { isBoundTo } from '@/core/sources/binding';
import type { StoredOperation } from './stored-operation';

/** Why what was previewed or approved may no longer run. */
export function whyVoid(
  context: Context,
  operation: Pick<StoredOperation, 'sourceId' | 'mappingHash' | 'policyHash' | 'expiresAt' | 'status'>,
): string | undefined {
  const settings = findSource(context, operation.sourceId)?.settings;
  if (!settings) return 'The source is no longer in the config.';
  if (!settings.writable) return 'The source is no longer writable.';
  if (!isBoundTo(context, settings, 'mapping', operation.mappingHash))
    return "The source's mapping has changed since the dry run.";
  if (operation.policyHash !== null && !isBoundTo(context, settings, 'policy', operation.policyHash))
    return 'The retention policy has changed.';
  if (operation.expiresAt === null || operation.expiresAt > context.now()) return undefined;
  return operation.status === 'awaitingApproval'
    ? 'It was not approved in time.'
    : 'The dry run was not submitted in time.';
}
