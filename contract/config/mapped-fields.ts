import { type State, stateLabels } from '@/contract/states';
import type { TimeColumn } from './mapping';
import type { SourceSettings } from './source';

/** Each mapped field with its SQL, those of the states' own tables included. */
export function mappedFields({ columns, states }: SourceSettings): [field: string, sql: string][] {
  const ownTables = Object.values(states).flatMap((rows) => (typeof rows === 'string' ? [] : [rows.columns]));
  return [columns, ...ownTables].flatMap((mapped) =>
    Object.entries<TimeColumn>(mapped).map(([field, column]): [string, string] => [
      field,
      typeof column === 'string' ? column : column.column,
    ]),
  );
}

/** The column that a fragment consists of, if it is nothing but a column's name. */
export function plainColumnName(text: string): string | undefined {
  if (/^"(?:[^"]|"")+"$/.test(text)) return text.slice(1, -1).replaceAll('""', '"');
  return /^[\p{L}_][\p{L}\p{N}_$]*$/u.test(text)
    ? text.replace(/[A-Z]/g, (letter) => letter.toLowerCase())
    : undefined;
}

/** Why a source has no rows of this state to show. */
export function whyUnmapped({ unavailable }: SourceSettings, state: State): string {
  const needs = {
    retrying: '`states.pending` and `columns.attempts`',
    scheduled: '`states.pending` and `columns.dueAt`',
  };
  const setting = state === 'retrying' || state === 'scheduled' ? needs[state] : `\`states.${state}\``;
  return (
    unavailable[state] ??
    `The mapping does not say which rows are ${stateLabels[state]}. That takes ${setting}.`
  );
}

/** The reason that `unavailable` gives for the rows of this state, or for all rows. */
export function whyUnavailable(
  { unavailable }: SourceSettings,
  name: string,
  state: State,
): string | undefined {
  return unavailable[name] ?? unavailable[`${name}.${state}`];
}
