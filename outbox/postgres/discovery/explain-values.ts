import { valueOf } from './conditions';
import { ask, assume, type Note } from './inference';
import type { Profile, ProfiledColumn } from './profile';
import { handOverColumnOf, meaningFromRows, rowsWith } from './row-evidence';
import { isCode, legendOf, statusLiteral } from './status-column';
import { type Meaning, meaningOf } from './status-meaning';

export interface ExplainedValues {
  meanings: Map<string, Meaning>;
  notes: Note[];
}

const meaningLabels: Partial<Record<Meaning, string>> = { inFlight: 'in flight' };

/** The value that new rows seem to start with, where no value says "pending". */
function initialValueOf(
  column: ProfiledColumn,
  values: string[],
  meanings: Map<string, Meaning>,
): { value: string; because: string } | undefined {
  const [indexed, ...moreIndexed] = new Set(
    column.indexed.filter((literal) => literal !== 'NULL').map(valueOf),
  );
  const declared = column.defaultValue ?? (moreIndexed.length === 0 ? indexed : undefined);
  const knowsSent = [...meanings.values()].includes('sent');
  // A default of 0 may be there only because the column needs one, so a code takes more evidence.
  if (declared !== undefined && !meanings.has(declared) && (!isCode(declared) || knowsSent))
    return {
      value: declared,
      because: declared === column.defaultValue ? 'new rows start with it' : 'a partial index singles it out',
    };
  const [last, ...more] = values.filter(
    (value) => !meanings.has(value) && rowsWith(column, value).length > 0,
  );
  const isCodeOrLetter = last !== undefined && (isCode(last) || last.length === 1);
  return isCodeOrLetter && more.length === 0 && knowsSent
    ? { value: last, because: 'its rows show no sign of being sent or of failing' }
    : undefined;
}

/** What each value of a status column means: by the column's comment, by its word, or by its rows. */
export function explainValues(profile: Profile, column: ProfiledColumn, values: string[]): ExplainedValues {
  const legend = legendOf(column);
  const meanings = new Map<string, Meaning>();
  const notes: Note[] = [];
  function guess(value: string, meaning: Meaning, reading: string): void {
    const literal = statusLiteral(column, value);
    meanings.set(value, meaning);
    notes.push(
      ask(assume(`${literal} is taken to mean ${reading}.`), `What does ${literal} mean?`, 'backlog', 'dead'),
    );
  }
  const valuesMeaning = (wanted: Meaning): string[] =>
    [...meanings.keys()].filter((value) => meanings.get(value) === wanted);

  for (const value of new Set([...values, ...legend.keys()])) {
    const meaning = meaningOf(legend.get(value) ?? value);
    const shown =
      meaning || value === column.defaultValue ? undefined : meaningFromRows(profile, column, value);
    if (meaning) meanings.set(value, meaning);
    else if (shown)
      guess(
        value,
        shown.meaning,
        `${meaningLabels[shown.meaning] ?? shown.meaning}, because ${shown.because}`,
      );
  }
  if (legend.size > 0)
    notes.push(assume(`The codes of ${column.quoted} are read from the column's comment.`));

  const waiting = valuesMeaning('pending');
  const handedOn = waiting.filter((value) => handOverColumnOf(profile, column, value));
  const handedOnMeaning = valuesMeaning('sent').length > 0 ? 'inFlight' : 'sent';
  for (const value of handedOn.length < waiting.length ? handedOn : []) {
    const because = `each of its rows has ${handOverColumnOf(profile, column, value)?.quoted} set`;
    guess(
      value,
      handedOnMeaning,
      `handed on to a queue, because ${because}, so it counts as ${meaningLabels[handedOnMeaning] ?? handedOnMeaning}`,
    );
  }
  for (const value of valuesMeaning('started')) {
    if (waiting.length > 0) meanings.set(value, 'inFlight');
    else guess(value, 'pending', 'pending, since no other value does');
  }
  const initial =
    valuesMeaning('pending').length === 0 ? initialValueOf(column, values, meanings) : undefined;
  if (initial) guess(initial.value, 'pending', `pending, because ${initial.because}`);
  return { meanings, notes };
}
