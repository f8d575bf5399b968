import { ConsoleError } from '@/contract/errors';
import type { Context } from '@/core/context';
import { strategyOf } from '@/core/operations/kinds/kinds';
import { sourceOf, type StoredOperation } from '@/core/operations/stored-operation';
import type { Comparison } from '@/core/operations/strategies/strategy';
import { whyNotBound } from '@/core/operations/why-void';
import { inArray } from 'drizzle-orm';
import { readParts } from '@/core/operations/group/parts';
import { unendedStatuses } from '@/core/operations/transitions';
import { eachMember, errorOfMembers } from '@/core/sources/each-member';
import { operations } from '@/db/schema/operations';

async function compareParts(context: Context, parent: StoredOperation): Promise<Comparison> {
  const open = await readParts(context, parent, inArray(operations.status, unendedStatuses));
  const parts = new Map(open.map((part) => [sourceOf(context, part), part]));
  const { answers, failures } = await eachMember([...parts.keys()], (member) =>
    compareSelection(context, parts.get(member) ?? parent),
  );
  if (failures.length > 0) throw errorOfMembers(failures);
  const sumOf = (name: keyof Comparison): number => answers.reduce((sum, { value }) => sum + value[name], 0);
  return { unchanged: sumOf('unchanged'), newlyMatching: sumOf('newlyMatching') };
}

/** Makes the selection again, and sets it beside what the dry run froze. */
export async function compareSelection(context: Context, operation: StoredOperation): Promise<Comparison> {
  if (operation.hasParts) return compareParts(context, operation);
  const source = sourceOf(context, operation);
  const unbound = whyNotBound(context, source, operation);
  if (unbound) throw new ConsoleError('conflict', unbound);
  return strategyOf(operation).compare(context, source, operation);
}
