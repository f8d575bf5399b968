import { literalOf, valueOf } from './conditions';
import { ask, assume, type Note } from './inference';
import { type Marker, markerFor } from './markers';
import type { Profile, ProfiledColumn } from './profile';
import { isSetIn, rowsWith } from './row-evidence';
import { meaningOf } from './status-meaning';
import { columnsFor } from './vocabulary';

/** The values that the schema names: in a default, an enum, a check or a partial index. */
export function declaredValues(column: ProfiledColumn): string[] {
  const indexed = column.indexed.filter((literal) => literal !== 'NULL').map(valueOf);
  return [column.defaultValue, ...column.allowed, ...indexed].filter((value) => value !== undefined);
}

export const isCode = (value: string): boolean => /^-?\d+$/.test(value);

/** A few words, or a small number. A path, an address or an error's text is data, and is never printed. */
export function isLabel(value: string): boolean {
  return /^(-?\d{1,4}|\p{L}+([_ .:-]\p{L}+){0,3}\d?)$/u.test(value) && value.length <= 40;
}

export function statusLiteral({ kind }: ProfiledColumn, value: string): string {
  return kind === 'integer' ? value : literalOf(value);
}

export function statusIsOneOf(column: ProfiledColumn, values: string[]): string | undefined {
  const literals = values.map((value) => statusLiteral(column, value));
  if (literals.length > 1) return `${column.quoted} IN (${literals.join(', ')})`;
  return literals[0] && `${column.quoted} = ${literals[0]}`;
}

/** A comment such as "0 = pending, 1 = sent" is the one place where the database names integer codes. */
export function legendOf({ comment }: ProfiledColumn): Map<string, string> {
  const entries = [
    ...(comment ?? '').matchAll(
      /(?<![\w-])(-?\d+|[A-Z])\s*[=:-]\s*(\p{L}[\p{L}_ ]*?)(?=\s*(?:[^\p{L}_ ]|$|\b[A-Z]\s*[=:-]))/gu,
    ),
  ];
  return new Map(entries.length > 1 ? entries.map(([, code = '', label = '']) => [code, label]) : []);
}

const valuesOf = (column: ProfiledColumn): string[] => [
  ...new Set([...declaredValues(column), ...column.sample.filter((value) => value !== null)]),
];

/** Whether the values of a column with another name are evidence enough that it is the status. */
function readsAsStates(column: ProfiledColumn): boolean {
  const values = valuesOf(column);
  const meanings = values.map(meaningOf).filter((meaning) => meaning !== undefined);
  const isCorroborated = new Set(meanings).size > 1 || declaredValues(column).length > 0;
  return (
    values.length <= 12 &&
    values.every(isLabel) &&
    meanings.length > values.length / 2 &&
    meanings.includes('pending') &&
    isCorroborated
  );
}

/**
 * Whether the rows show that a status is the message's own, such as an order's: whether a row is marked as sent
 * then has nothing to do with its value.
 */
function isIndependentOf(marker: Marker, column: ProfiledColumn): boolean {
  const shareMarked = (value: string): number => {
    const rows = rowsWith(column, value);
    return rows.filter((row) => isSetIn(marker.column, row)).length / rows.length;
  };
  if (!marker.column.sample.some((_, row) => isSetIn(marker.column, row))) return false;
  const values = valuesOf(column);
  const meaning = (wanted: string): string[] => values.filter((value) => meaningOf(value) === wanted);
  if (meaning('sent').some((value) => shareMarked(value) === 1)) return false;
  if (meaning('pending').some((value) => shareMarked(value) >= 0.5)) return true;
  const isMixed = (value: string): boolean => shareMarked(value) > 0 && shareMarked(value) < 1;
  return meaning('pending').length === 0 && (values.some(isMixed) || !values.every(isLabel));
}

/** The status column, found by its name or else by its values. A name that the rows contradict is not enough. */
export function statusColumnOf(profile: Profile): { column?: ProfiledColumn; note?: Note } {
  const marker = markerFor(profile, 'sentFlag', 'sentAt');
  const [named] = columnsFor(profile, 'status');
  if (named && marker && isIndependentOf(marker, named)) {
    const text = `${named.quoted} is taken for a part of the message, not for its delivery state, because its values do not go with ${marker.column.quoted}.`;
    return {
      note: ask(
        assume(text),
        `Does the relay go by ${marker.column.quoted}, and not by ${named.quoted}?`,
        'backlog',
        'dead',
      ),
    };
  }
  if (named || marker) return { column: named };

  const others = columnsFor(
    profile,
    'eventType',
    'type',
    'destination',
    'error',
    'payload',
    'aggregateType',
    'sentFlag',
  );
  const rest = profile.columns.filter(
    (column) => (column.kind === 'text' || column.kind === 'enum') && !others.includes(column),
  );
  const isPolled = (column: ProfiledColumn): boolean =>
    column.indexed.some((literal) => valueOf(literal) === column.defaultValue);
  const column = rest.find(readsAsStates) ?? rest.find(isPolled);
  if (!column) return {};
  const because = readsAsStates(column)
    ? 'its values read like states'
    : 'a partial index singles out its default';
  const note = assume(`${column.quoted} is taken for the delivery state, because ${because}.`);
  return { column, note: ask(note, `Does the relay go by ${column.quoted}?`, 'backlog', 'dead') };
}
