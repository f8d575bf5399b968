// A chunk's index says what cannot be in it. It stays true when rows are taken out of the chunk.
import { createHash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import type { SourceSettings } from '@/contract/config/source';
import { second } from '@/contract/duration';
import type { ChunkIndex, TimeSpan } from '@/db/schema/archive';
import type { RowLabels } from '@/outbox/archived';
import type { RowCondition } from '@/outbox/row-query';

const mostTypes = 200;
const isoLength = '2000-01-01T00:00:00.000000Z'.length;
const farthestTime = Number.MAX_SAFE_INTEGER;
/** A filter's time is rounded down to the unit of its column, which may be a second. */
const rounding = second;

/** Names the settings that decide what an index holds. An index that was made under others is made again. */
export function indexVersionOf({ columns, states, timezone }: SourceSettings): string {
  const ownTables = Object.values(states).flatMap((rows) => (typeof rows === 'object' ? [rows.columns] : []));
  const mapped = [columns, ...ownTables].map(({ messageId, aggregate, type, createdAt, finishedAt }) => [
    messageId,
    aggregate,
    type,
    createdAt,
    finishedAt,
  ]);
  return createHash('sha256')
    .update(JSON.stringify([timezone, mapped]))
    .digest('hex')
    .slice(0, 16);
}

function startSpan(): { add(time: string | null): void; result(): TimeSpan | null } {
  let first: string | undefined;
  let last: string | undefined;
  let isEndless = false;
  return {
    add(time) {
      if (time === null) return;
      // Such as `infinity`. All other times have one length, and sort as texts, which is quicker than parsing each.
      isEndless ||= time.length !== isoLength;
      if (first === undefined || time < first) first = time;
      if (last === undefined || time > last) last = time;
    },
    result() {
      if (isEndless) return [-farthestTime, farthestTime];
      return first && last ? [Date.parse(first), Date.parse(last)] : null;
    },
  };
}

/** A number or a UUID is compared as one, so its column may hold another spelling than the filter has. */
function spellingsOf(value: string): string[] {
  return [...new Set([value, /^-?\d{1,19}$/.test(value) ? String(BigInt(value)) : value.toLowerCase()])];
}

export interface IndexDraft {
  add(labels: Pick<RowLabels, 'type' | 'createdAt'>, finishedAt: string | null): void;
  /** `hasTerms`: the chunk's terms were made of the message ids and aggregates that these settings give. */
  finish(settings: SourceSettings, hasTerms: boolean): ChunkIndex;
}

export function startIndex(): IndexDraft {
  const [created, sent, types] = [startSpan(), startSpan(), new Set<string>()];
  return {
    add({ type, createdAt }, finishedAt) {
      if (type !== null) types.add(type);
      created.add(createdAt);
      sent.add(finishedAt);
    },
    finish: (settings, hasTerms) => ({
      version: indexVersionOf(settings),
      created: created.result(),
      sent: sent.result(),
      types: types.size > mostTypes ? null : [...types].map((type) => crc32(type)),
      hasTerms,
    }),
  };
}

export function indexOf(settings: SourceSettings, rows: RowLabels[], hasTerms: boolean): ChunkIndex {
  const index = startIndex();
  for (const row of rows) index.add(row, row.finishedAt);
  return index.finish(settings, hasTerms);
}

/** The texts of which a chunk's terms must have one, if a row of it is to meet this condition. */
function termsNeededBy(condition: RowCondition): string[] | undefined {
  // A composite id has many spellings.
  const isId = condition.kind === 'id' && !/^\s*\[/.test(condition.value);
  const isLabel = condition.kind === 'equal' && ['messageId', 'aggregate'].includes(condition.field);
  return isId || isLabel ? spellingsOf(condition.value) : undefined;
}

/** Every text that `mayMatch` can ask about. */
export function termsIn(condition: RowCondition): string[] {
  return 'conditions' in condition ? condition.conditions.flatMap(termsIn) : (termsNeededBy(condition) ?? []);
}

/** False only if no row of the chunk can meet the condition, whose times are in UTC. */
export function mayMatch(
  condition: RowCondition,
  index: ChunkIndex | undefined,
  foundTerms: string[],
): boolean {
  if (condition.kind === 'and')
    return condition.conditions.every((part) => mayMatch(part, index, foundTerms));
  if (condition.kind === 'or') return condition.conditions.some((part) => mayMatch(part, index, foundTerms));
  const mayHaveTerm = termsNeededBy(condition)?.some((term) => foundTerms.includes(term)) ?? true;
  // A row's id does not depend on the mapping, so the terms of every chunk have it.
  if (condition.kind === 'id') return mayHaveTerm;
  if (!index) return true;
  if (condition.kind === 'created' || condition.kind === 'sent') {
    const span = index[condition.kind];
    if (!span) return false;
    const time = Date.parse(condition.time);
    const isTooEarly = !condition.comparison.startsWith('<') && span[1] < time - rounding;
    const isTooLate = !condition.comparison.startsWith('>') && span[0] > time + rounding;
    return !isTooEarly && !isTooLate;
  }
  if (condition.kind === 'equal' && condition.field === 'type')
    return spellingsOf(condition.value).some((type) => index.types?.includes(crc32(type)) ?? true);
  return !index.hasTerms || mayHaveTerm;
}
