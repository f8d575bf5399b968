import type { SQL } from 'drizzle-orm';
import type { NewFrozenRow } from '@/core/operations/frozen-rows';
import type { StoredOperation } from '@/core/operations/stored-operation';
import { causeOf } from '@/core/triage/causes/cause-of';
import { checkFilter } from '@/core/triage/check-filter';
import type { Transaction } from '@/outbox/postgres/connection';
import { readCandidates } from '@/outbox/postgres/dry-run/candidates';
import { type Exclusion, isOlderThan } from '@/outbox/postgres/dry-run/conditions';
import { hasIdIn } from '@/outbox/postgres/keys';
import type { Mapping, StateScope } from '@/outbox/postgres/mapping';
import { filterPredicate } from '@/outbox/postgres/messages/filter-predicate';
import { allOf } from '@/outbox/postgres/sql';

/** A row that a selection asks for. */
export interface AskedRow extends NewFrozenRow {
  type: string | null;
  createdAt: string | null;
  /** The template of its error. */
  cause?: string;
  /** Why it is not selected after all. */
  leftOut: string | null;
}

export interface RowQuery {
  scope: StateScope;
  /** The absolute time that `olderThan` came to. */
  cutoff: string | null;
  exclusions: Exclusion[];
}

export function conditionOf(
  { settings }: Mapping,
  { selection: { ids, q } }: StoredOperation,
  { scope, cutoff }: RowQuery,
): SQL {
  return allOf(
    ids && hasIdIn(scope.table, ids),
    q ? filterPredicate(scope, checkFilter(settings, q)) : undefined,
    cutoff === null ? undefined : isOlderThan(scope, cutoff),
  );
}

/** The rows that a replay, a discard or a purge asks for now, in the order in which it would change them. */
export async function* selectRows(
  transaction: Transaction,
  mapping: Mapping,
  operation: StoredOperation,
  query: RowQuery,
  overtakenIds?: Set<string>,
): AsyncIterable<AskedRow[]> {
  const { cause: causeId } = operation.selection;
  const hasCauses = query.scope.state === 'dead' || query.scope.state === 'retrying';
  for await (const page of readCandidates(
    transaction,
    query.scope,
    conditionOf(mapping, operation, query),
    query.exclusions,
  )) {
    const rows: AskedRow[] = [];
    for (const { id, version, aggregate, bytes, type, createdAt, error, leftOut: excluded } of page) {
      const cause = hasCauses ? causeOf(mapping.settings, error) : undefined;
      if (causeId !== undefined && cause?.id !== causeId) continue;
      const leftOut =
        excluded ?? (overtakenIds?.has(id) ? 'A newer event of its aggregate is sent already' : null);
      rows.push({
        id,
        version,
        aggregate,
        bytes,
        type,
        createdAt,
        cause: cause?.template,
        leftOut,
        originBatchId: null,
      });
    }
    yield rows;
  }
}
