import { ConsoleError } from '@/contract/errors';
import type { Context } from '@/core/context';
import { strategyOf } from '@/core/operations/kinds/kinds';
import { sourceOf, type StoredOperation } from '@/core/operations/stored-operation';
import type { Comparison } from '@/core/operations/strategies/strategy';
import { whyNotBound } from '@/core/operations/why-void';

/** Makes the selection again, and sets it beside what the dry run froze. */
export async function compareSelection(context: Context, operation: StoredOperation): Promise<Comparison> {
  const source = sourceOf(context, operation);
  const unbound = whyNotBound(context, source, operation);
  if (unbound) throw new ConsoleError('conflict', unbound);
  return strategyOf(operation).compare(context, source, operation);
}
