import { type SQL, sql } from 'drizzle-orm';
import { mappedStates, type State } from '@/contract/states';
import { type Mapping, requireScope, type Scope, stateOf } from '@/outbox/postgres/mapping';
import { allOf, anyOf, isNotTrue } from '@/outbox/postgres/sql';
import type { RowQuery } from '@/outbox/row-query';
import { hasId } from './conditions';
import { filterPredicate } from './filter-predicate';

export interface ListedScope extends Scope {
  /** Each row's state as text, or null. */
  stateText: SQL;
}

/** Where a state's rows are. With no state, where all rows are: the main table, then each state's own. None overlap. */
export function scopesOf(mapping: Mapping, state: State | undefined): ListedScope[] {
  const { markedForReplay } = mapping;
  const marked = markedForReplay ? [{ ...markedForReplay, stateText: sql`'pending'::text` }] : [];
  if (state) {
    const own = { ...requireScope(mapping, state), stateText: sql`${state}::text` };
    return state === 'pending' ? [own, ...marked] : [own];
  }
  const scopes = [{ ...mapping.main, stateText: stateOf(mapping, mapping.main.table) }];
  for (const own of mappedStates.filter((name) => typeof mapping.settings.states[name] === 'object')) {
    const scope = requireScope(mapping, own);
    const listed = scopes.filter(({ table }) => table.oid === scope.table.oid);
    const predicate = allOf(scope.predicate, ...listed.map((earlier) => isNotTrue(earlier.predicate)));
    scopes.push({ ...scope, predicate, stateText: sql`${own}::text` });
  }
  return [...scopes, ...marked];
}

export function narrowed(scope: ListedScope, ...conditions: (SQL | undefined)[]): ListedScope {
  return { ...scope, predicate: allOf(scope.predicate, ...conditions) };
}

export function selectedScopes(mapping: Mapping, { state, filter, ids }: RowQuery): ListedScope[] {
  return scopesOf(mapping, state).map((scope) =>
    narrowed(
      scope,
      filter && filterPredicate(scope, filter),
      ids && anyOf(...ids.map((id) => hasId(scope.table, id))),
    ),
  );
}
