import type { SQL } from 'drizzle-orm';
import { notMatching, outsideRange, type RowSelection } from '@/outbox/changes';
import { earliestRealTime } from '@/outbox/health-answers';
import { type Exclusion, isPastCutoffs, noneOf } from '@/outbox/postgres/dry-run/conditions';
import { hasIdIn } from '@/outbox/postgres/keys';
import { type Mapping, stateOf, type StateScope } from '@/outbox/postgres/mapping';
import { filterPredicate } from '@/outbox/postgres/messages/filter-predicate';
import { heldRows, protectedFromPurge } from '@/outbox/postgres/purge/protection';
import { inKeyRange } from '@/outbox/postgres/purge/sweep';
import { allOf, anyOf, isNotTrue } from '@/outbox/postgres/sql';
import { isMisdated } from '@/outbox/postgres/time';
import { contentOf, messageIdOf, oversizedContent } from './content';
import { givesUpClaims, liveClaims } from './live-claims';
import { repairScope } from './plan-change';
import { versionOf } from './versions';

export interface ResolvedSelection {
  scope: StateScope;
  /** What the selection asks for, within the scope. */
  condition: SQL;
  exclusions: Exclusion[];
  /** What a dry run freezes of a row. */
  version: SQL;
  /** Whether the time that gives a row's age is too early to be real. */
  isMisdated: SQL;
  withPlaces?: boolean;
  /** A row's payload and headers, if the change rewrites any. */
  content?: SQL;
  messageId?: SQL;
  /** A row's own state, where the scope has several. */
  state?: SQL;
}

/** The one meaning of a selection, for dry runs, drift, forecasts and batches. */
export function resolveSelection(mapping: Mapping, selection: RowSelection): ResolvedSelection {
  const { ids, filter, cutoffs, protection, range, fields, showsNeighbours } = selection;
  const scope = repairScope(mapping, selection);
  const { createdAt } = scope.columns;
  const erases = selection.repair === 'erase';
  const matches = filter && filterPredicate(scope, filter);
  return {
    scope,
    withPlaces: selection.withPlaces,
    condition: allOf(
      ids && hasIdIn(scope.table, ids),
      showsNeighbours ? undefined : matches,
      cutoffs && isPastCutoffs(scope, cutoffs),
    ),
    exclusions: [
      ...(showsNeighbours && matches ? [{ reason: notMatching, condition: isNotTrue(matches) }] : []),
      ...(erases ? heldRows(scope, protection?.holds ?? []) : []),
      ...(protection && !erases ? protectedFromPurge(mapping, scope, protection) : []),
      ...(givesUpClaims(selection) ? liveClaims(scope, mapping.settings.thresholds) : []),
      ...oversizedContent(scope, fields ?? []),
      ...(range ? [{ reason: outsideRange, condition: isNotTrue(inKeyRange(scope.table, range)) }] : []),
    ],
    version: versionOf(scope, selection),
    messageId: showsNeighbours || erases ? messageIdOf(scope) : undefined,
    state: erases ? stateOf(mapping, scope.table) : undefined,
    content: fields && contentOf(scope, fields),
    isMisdated: anyOf(
      cutoffs && isPastCutoffs(scope, { cutoff: earliestRealTime, typeCutoffs: {} }),
      createdAt && (filter || !cutoffs) ? isMisdated(createdAt) : undefined,
    ),
  };
}

export function isSelected({ scope, condition, exclusions }: ResolvedSelection): SQL {
  return allOf(scope.predicate, condition, noneOf(exclusions));
}
