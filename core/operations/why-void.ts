import { sourceEventSentences } from '@/contract/incarnation';
import { type Context, findSource } from '@/core/context';
import {
  addressHashOf,
  connectsAsBefore,
  isOfEarlierPreset,
  operationHashesOf,
  standingHashesOf,
} from '@/core/sources/binding';
import { mayRunElsewhere } from '@/core/sources/replicas';
import type { Source, SourceOrGroup } from '@/core/sources/source';
import { operations } from '@/db/schema/operations';
import { whyNotAllowed } from './allowed-kinds';
import { findTarget, isAutoReplay, presetCorrected, type StoredOperation } from './stored-operation';

export const voidingColumns = {
  id: operations.id,
  sourceId: operations.sourceId,
  hasParts: operations.hasParts,
  kind: operations.kind,
  state: operations.state,
  status: operations.status,
  connectionHash: operations.connectionHash,
  mappingHash: operations.mappingHash,
  policyHash: operations.policyHash,
  expiresAt: operations.expiresAt,
};
type Voidable = Pick<StoredOperation, Exclude<keyof typeof voidingColumns, 'id'>>;

/** The operation's source, unless this replica lacks it or its URL now leads elsewhere. */
export function findOwnDatabase(
  context: Context,
  operation: Pick<StoredOperation, 'sourceId' | 'addressHash' | 'connectionHash'>,
): Source | undefined {
  const source = findSource(context, operation.sourceId);
  const isSame =
    source &&
    addressHashOf(context, source.settings) === operation.addressHash &&
    connectsAsBefore(context, source, operation);
  return isSame ? source : undefined;
}

/** Why the source's settings no longer mean the rows and statements of the dry run. */
export function whyNotBound(
  context: Context,
  { settings }: SourceOrGroup,
  operation: Voidable,
): string | undefined {
  if (operationHashesOf(context, settings, operation).includes(operation.mappingHash)) return undefined;
  return isOfEarlierPreset(context, settings, 'mapping', operation.mappingHash)
    ? presetCorrected
    : "The source's mapping has changed since the dry run.";
}

/** Why this replica's config does not let it run what was previewed or approved. */
export function whyNotRunnable(context: Context, operation: Voidable): string | undefined {
  const source = findTarget(context, operation);
  if (!source) return 'The source is no longer in the config.';
  const { settings } = source;
  if (!settings.writable) return 'The source is no longer writable.';
  const unbound = whyNotAllowed(settings, operation.kind) ?? whyNotBound(context, source, operation);
  if (unbound) return unbound;
  if (!connectsAsBefore(context, source, operation)) return sourceEventSentences.replaced;
  if (operation.policyHash !== null && !standingHashesOf(context, settings).includes(operation.policyHash))
    return isAutoReplay(operation)
      ? 'The rule of automatic replay has changed.'
      : 'The retention policy has changed.';
  return undefined;
}

/** This replica cannot run it, and another one can. */
export async function belongsElsewhere(context: Context, operation: Voidable): Promise<boolean> {
  return whyNotRunnable(context, operation) !== undefined && (await mayRunElsewhere(context, operation));
}

/** Why an operation that has not ended may never run. */
export async function whyVoid(context: Context, operation: Voidable): Promise<string | undefined> {
  const why = whyNotRunnable(context, operation);
  if (why && !(await mayRunElsewhere(context, operation))) return why;
  if (operation.expiresAt === null || operation.expiresAt > context.now()) return undefined;
  return operation.status === 'awaitingApproval'
    ? 'It was not approved in time.'
    : 'The dry run was not submitted in time.';
}
