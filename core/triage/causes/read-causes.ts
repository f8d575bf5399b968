import type { SourceSettings } from '@/contract/config/source';
import { ConsoleError } from '@/contract/errors';
import { limits } from '@/contract/limits';
import type { Causes, CauseSummary } from '@/contract/message';
import { maskerFor } from '@/core/masking/masker';
import type { Source } from '@/core/sources/source';
import type { FailedRow } from '@/outbox/messages';
import type { RowQuery } from '@/outbox/row-query';
import { unlessTimedOut } from '@/outbox/source-error';
import { type Cause, causeOf, errorLineOf } from './cause-of';

interface Tally extends Pick<CauseSummary, 'count' | 'firstSeen' | 'lastSeen' | 'byCreation'> {
  cause: Cause;
  types: Map<string, number>;
  example: FailedRow;
}

const mostTallies = 5000;
const mostTypesCounted = 100;
export const mostTypesListed = 5;

/** How long reading the causes may take. */
export const causesMsOf = ({ searchTimeout }: SourceSettings): number => 6 * searchTimeout;

function add(tallies: Map<string, Tally>, cause: Cause, row: FailedRow): void {
  const { seenAt, type } = row;
  let tally = tallies.get(cause.id);
  if (!tally) {
    tally = {
      cause,
      count: 0,
      firstSeen: seenAt,
      lastSeen: seenAt,
      byCreation: false,
      types: new Map(),
      example: row,
    };
    tallies.set(cause.id, tally);
  }
  tally.count += 1;
  tally.byCreation ||= row.byCreation;
  // These times sort as text, `-infinity` and `infinity` included.
  if (seenAt !== null && (tally.firstSeen === null || seenAt < tally.firstSeen)) tally.firstSeen = seenAt;
  if (seenAt !== null && (tally.lastSeen === null || seenAt > tally.lastSeen)) tally.lastSeen = seenAt;
  if (type !== null && (tally.types.size < mostTypesCounted || tally.types.has(type)))
    tally.types.set(type, (tally.types.get(type) ?? 0) + 1);
}

function largestFirst(tallies: Map<string, Tally>): Tally[] {
  return [...tallies.values()].sort((a, b) => b.count - a.count || (a.cause.id < b.cause.id ? -1 : 1));
}

function summarize(settings: SourceSettings, { cause, types, example, ...figures }: Tally): CauseSummary {
  const frequent = [...types].sort(([, a], [, b]) => b - a).slice(0, mostTypesListed);
  return {
    ...cause,
    ...figures,
    types: frequent.map(([type, count]) => ({ type: maskerFor(settings).field('type', type) ?? '', count })),
    example: { id: example.id, errorLine: errorLineOf(settings, example.errorText) },
  };
}

/** Streams the rows through, so that memory depends on the number of causes, which is bounded, and not on the rows. */
export async function readCauses(
  source: Source,
  query: RowQuery,
  deadline = performance.now() + causesMsOf(source.settings),
): Promise<Omit<Causes, 'at'>> {
  const { settings } = source;
  const tallies = new Map<string, Tally>();
  let rows = 0;
  let droppedRare = false;

  function countPage(page: FailedRow[]): boolean {
    for (const row of page) add(tallies, causeOf(settings, row.errorText), row);
    rows += page.length;
    if (performance.now() > deadline) return false;
    if (tallies.size > mostTallies) {
      for (const { cause } of largestFirst(tallies).slice(mostTallies / 2)) tallies.delete(cause.id);
      droppedRare = true;
    }
    return true;
  }
  const finished = await unlessTimedOut(
    source.outbox.messages.failures(query, countPage, settings.searchTimeout * 2),
  );
  if (!finished && rows === 0)
    throw new ConsoleError(
      'source-timeout',
      'Finding these rows takes too long. The doctor suggests an index for them.',
    );

  const items = largestFirst(tallies)
    .slice(0, limits.causesListed)
    .map((tally) => summarize(settings, tally));
  return { items, rows, quality: finished && !droppedRare ? 'exact' : 'atLeast' };
}
