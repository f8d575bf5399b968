import { ConsoleError } from '@/contract/errors';
import type { Context } from '@/core/context';
import { strategyOf } from '@/core/operations/kinds/kinds';
import { sourceOf, type StoredOperation } from '@/core/operations/stored-operation';
import type { Comparison } from '@/core/operations/strategies/strategy';
import { isBoundTo } from '@/core/sources/binding';

/** Makes the selection again, and sets it beside what the dry run froze. */
export async function compareSelection(context: Context, operation: StoredOperation): Promise<Comparison> {
  const source = sourceOf(context, operation);
  if (!isBoundTo(context, source.settings, 'mapping', operation.mappingHash)) {
    throw new ConsoleError('conflict', "The source's mapping has changed since the dry run.");
  }
  return strategyOf(operation).compare(context, source, operation);
}
