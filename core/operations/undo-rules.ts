import { kindTraits } from '@/contract/kinds';
import { hasBeforeImages } from '@/core/archive/read-chunk';
import type { Context } from '@/core/context';
import { findTarget, type StoredOperation } from './stored-operation';
import { unendedStatuses } from './transitions';

export async function whyNotUndoable(
  context: Context,
  operation: StoredOperation,
): Promise<string | undefined> {
  const settings = findTarget(context, operation)?.settings;
  if (!settings?.writable) return 'The source is not writable.';
  if (kindTraits[operation.kind].followsDelivery && settings.relay.reads !== 'rows') {
    return 'This relay leaves no mark on the rows that it takes, so a recall could not tell which of them it has published.';
  }
  if (unendedStatuses.includes(operation.status)) return 'It has not ended. Cancel it first.';
  if (operation.applied + operation.unknown === 0) return 'It changed no rows.';
  if (!operation.archive) return 'It was approved to run without an archive.';
  return (await hasBeforeImages(context, operation.id)) ? undefined : 'Its before-images have expired.';
}
