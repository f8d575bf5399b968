import type { Transaction } from '@/outbox/postgres/connection';
import { ask, leaveOpen, type Note } from './inference';
import { type Profile, type ProfiledColumn, readColumnValues } from './profile';
import { declaredValues, isLabel } from './status-column';

/** The values of a status column that may be printed: those in the schema or in `named`, and labels from the rows. */
export async function readStatusValues(
  transaction: Transaction,
  profile: Profile,
  column: ProfiledColumn,
  named: string[] = [],
): Promise<{ values: string[]; notes: Note[] }> {
  const known = [...named, ...declaredValues(column)];
  const seen = await readColumnValues(transaction, profile, column);
  const values = [...new Set([...known, ...seen.filter(isLabel)])];
  if (seen.every((value) => values.includes(value))) return { values, notes: [] };
  const text = `Some values of ${column.quoted} are free text, and are not shown here. Their rows are in no state: add a predicate for them, such as ${column.quoted} LIKE 'PREFIX%'.`;
  return {
    values,
    notes: [
      ask(
        leaveOpen([], text),
        `What do the rows with free text in ${column.quoted} mean?`,
        'backlog',
        'dead',
      ),
    ],
  };
}
