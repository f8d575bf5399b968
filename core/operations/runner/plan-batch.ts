import { isDeepStrictEqual } from 'node:util';
import { ConsoleError } from '@/contract/errors';
import type { Footprint } from '@/contract/footprint';
import type { Context } from '@/core/context';
import type { Turn } from '@/core/operations/batches/run-batch';
import { readProtection } from '@/core/retention/read-protection';
import { stepsOf } from '@/outbox/postgres/changes/change-steps';
import { footprintOf, planChange, type RepairKind } from '@/outbox/postgres/changes/plan-change';
import type { Steps } from '@/outbox/postgres/changes/steps';
import type { Transaction } from '@/outbox/postgres/connection';
import type { Exclusion } from '@/outbox/postgres/dry-run/conditions';
import { resolveMapping } from '@/outbox/postgres/mapping';
import { protectedFromPurge } from '@/outbox/postgres/purge/protection';
import { isPastCutoffs } from '@/outbox/postgres/purge/sweep';
import { allOf } from '@/outbox/postgres/sql';

export function requireFootprint({ operation }: Turn, footprint: Footprint): void {
  if (isDeepStrictEqual(footprint, operation.footprint)) return;
  throw new ConsoleError('not-supported', "The table's name or key has changed since the dry run.");
}

/** Planned anew from the catalog in each batch: a column or a cascade that the owner has just added must count. */
export async function planBatch(
  context: Context,
  transaction: Transaction,
  turn: Turn,
  kind: RepairKind,
): Promise<{ steps: Steps; exclusions: Exclusion[] }> {
  const { state, sweep, archive, selection } = turn.operation;
  const mapping = await resolveMapping(transaction, turn.source.settings);
  const change = await planChange(transaction, mapping, kind, state);
  requireFootprint(turn, footprintOf(change));
  const scope = {
    ...change.scope,
    predicate: allOf(change.scope.predicate, sweep ? isPastCutoffs(change.scope, sweep) : undefined),
  };
  return {
    steps: stepsOf(transaction, { ...change, scope }, archive),
    exclusions:
      kind === 'purge'
        ? protectedFromPurge(mapping, scope, await readProtection(context, turn.source, selection))
        : [],
  };
}
