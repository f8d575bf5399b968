import { ConsoleError } from '@/contract/errors';
import { listOf } from '@/outbox/postgres/discovery/inference';
import type { Shape } from '@/outbox/postgres/discovery/shapes';
import { namesTable, pickedRowsOf } from './picked-rows';
import { tablesIn, withQueriesInlined } from './queries';
import type { RelayStatement } from './read-relay-query';

/**
 * The table that the relay polls, out of `shapes`. A name without a schema means the one in `public`, or else each
 * table of that name, as with a schema for each tenant.
 */
export function polledTables(
  { node }: RelayStatement,
  shapes: Shape[],
  isOutbox: (shape: Shape) => boolean,
  { wereNamed = false } = {},
): Shape[] {
  const names = tablesIn(withQueriesInlined(node));
  const read = names.flatMap((name) => shapes.filter((shape) => namesTable(name, shape)));
  const picked = read.filter((shape) => pickedRowsOf(node, shape));
  const first = picked.find(isOutbox) ?? picked[0] ?? read[0];
  if (!first) {
    const list = listOf([
      ...new Set(names.map(({ schemaname, relname }) => [schemaname, relname].filter(Boolean).join('.'))),
    ]);
    const cause = wereNamed
      ? 'which --table does not name'
      : 'which this database does not have. Write each name as SQL does, in double quotes if it has capitals';
    throw new ConsoleError('not-found', `The relay's query reads ${list}, ${cause}.`);
  }
  const alike = [...new Set(read.filter(({ name }) => name === first.name))];
  const inPublic = alike.filter(({ schema }) => schema === 'public');
  return inPublic.length > 0 && !wereNamed ? inPublic : alike;
}
