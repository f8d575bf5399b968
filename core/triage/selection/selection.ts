import type { SourceSettings } from '@/contract/config/source';
import type { State } from '@/contract/states';
import { checkFilter } from '@/core/triage/check-filter';
import type { RowQuery } from '@/outbox/row-query';

export interface Selection {
  /** The part that the source decides. */
  query: RowQuery;
  /** Decided row by row in the console. */
  cause?: string;
}

export function checkSelection(
  settings: SourceSettings,
  { state, q, ids, cause }: { state?: State; q?: string; ids?: string[]; cause?: string },
): Selection {
  return { query: { state, ids, filter: q ? checkFilter(settings, q) : undefined }, cause };
}

/** One statement gets less than half of a search's time, which leaves time to try a slower, surer way. */
export function statementMsOf({ searchTimeout }: SourceSettings): number {
  return searchTimeout * 0.4;
}
