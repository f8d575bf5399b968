import type { SQL } from 'drizzle-orm';
import { outsideRange, type RowSelection } from '@/outbox/changes';
import { type Exclusion, isPastCutoffs, noneOf } from '@/outbox/postgres/dry-run/conditions';
import { hasIdIn } from '@/outbox/postgres/keys';
import type { Mapping, StateScope } from '@/outbox/postgres/mapping';
import { filterPredicate } from '@/outbox/postgres/messages/filter-predicate';
import { protectedFromPurge } from '@/outbox/postgres/purge/protection';
import { inKeyRange } from '@/outbox/postgres/purge/sweep';
import { allOf, isNotTrue } from '@/outbox/postgres/sql';
import { repairScope } from './plan-change';

export interface ResolvedSelection {
  scope: StateScope;
  /** What the selection asks for, within the scope. */
  condition: SQL;
  exclusions: Exclusion[];
}

/** The one meaning of a selection, for dry runs, drift, forecasts and batches. */
export function resolveSelection(mapping: Mapping, selection: RowSelection): ResolvedSelection {
  const { ids, filter, cutoffs, protection, range } = selection;
  const scope = repairScope(mapping, selection);
  return {
    scope,
    condition: allOf(
      ids && hasIdIn(scope.table, ids),
      filter && filterPredicate(scope, filter),
      cutoffs && isPastCutoffs(scope, cutoffs),
    ),
    exclusions: [
      ...(protection ? protectedFromPurge(mapping, scope, protection) : []),
      ...(range ? [{ reason: outsideRange, condition: isNotTrue(inKeyRange(scope.table, range)) }] : []),
    ],
  };
}

export function isSelected({ scope, condition, exclusions }: ResolvedSelection): SQL {
  return allOf(scope.predicate, condition, noneOf(exclusions));
}
