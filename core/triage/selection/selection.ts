import type { State } from '@/contract/states';
import { checkFilter } from '@/core/triage/check-filter';
import type { Mapping } from '@/outbox/postgres/mapping';
import { hasId } from '@/outbox/postgres/messages/conditions';
import { filterPredicate } from '@/outbox/postgres/messages/filter-predicate';
import { type ListedScope, narrowed, scopesOf } from '@/outbox/postgres/messages/scopes';
import { anyOf } from '@/outbox/postgres/sql';
import type { Source } from '@/outbox/source';

export interface MessageSelection {
  state?: State;
  q?: string;
  ids?: string[];
  /** Decided row by row in the console; the rest of a selection is decided by the source. */
  cause?: string;
}

export function selectedScopes(mapping: Mapping, { state, q, ids }: MessageSelection): ListedScope[] {
  return scopesOf(mapping, state).map((scope) =>
    narrowed(
      scope,
      q ? filterPredicate(scope, checkFilter(mapping.settings, q)) : undefined,
      ids && anyOf(...ids.map((id) => hasId(scope.table, id))),
    ),
  );
}

/** One statement gets less than half of a search's time, which leaves time to go on another way. */
export function statementMsOf({ settings }: Source): number {
  return settings.searchTimeout * 0.4;
}
