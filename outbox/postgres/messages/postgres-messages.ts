import type { SQL } from 'drizzle-orm';
import { states } from '@/contract/states';
import type { Messages } from '@/outbox/messages';
import { hasIdIn } from '@/outbox/postgres/keys';
import type { SourceDatabase } from '@/outbox/postgres/source-database';
import { anyOf } from '@/outbox/postgres/sql';
import { hasId, hasText } from './conditions';
import { readPayload, readWholeRows } from './exported-values';
import { readFailures } from './failures';
import { readMentions } from './mentions';
import { readMessage } from './read-message';
import { countRows } from './scan';
import { blamingCursor, scanStep } from './scan-step';
import { type ListedScope, narrowed, scopesOf, selectedScopes } from './scopes';
import { inOrderOf, readSummaries } from './summaries';
import { readTimeline } from './timeline';
import { readValues } from './values';

/** Reads one scope after the other, and joins their rows. */
async function fromEach<Row>(
  scopes: ListedScope[],
  read: (scope: ListedScope, index: number) => Promise<Row[]>,
): Promise<Row[]> {
  const rows: Row[] = [];
  for (const [index, scope] of scopes.entries()) rows.push(...(await read(scope, index)));
  return rows;
}

export function postgresMessages(database: SourceDatabase): Messages {
  return {
    states: () => database.read(async (_, mapping) => states.filter((state) => mapping.states[state])),

    columnNames: (state) =>
      database.read(async (_, mapping) => [
        ...new Set(scopesOf(mapping, state).flatMap(({ table }) => table.columns.map(({ name }) => name))),
      ]),

    count: (query, { most, timeoutMs }) =>
      database.read(
        async (transaction, mapping) => {
          let rows = 0;
          for (const scope of selectedScopes(mapping, query))
            rows += await countRows(transaction, scope, most);
          return rows;
        },
        { statementMs: timeoutMs },
      ),

    scan: (query, cursor, options) => scanStep(database, query, cursor, options),

    summaries: (state, rows) =>
      database.read((transaction, mapping) =>
        fromEach(scopesOf(mapping, state), async (scope, index) => {
          const ids = rows.filter(({ cursor }) => cursor.scope === index).map(({ id }) => id);
          if (ids.length === 0) return [];
          const withIds = narrowed(scope, hasIdIn(scope.table, ids));
          return inOrderOf(ids, await readSummaries(transaction, withIds, ids.length));
        }),
      ),

    find: (by, values, { most, timeoutMs }) =>
      database.read(
        (transaction, mapping) =>
          fromEach(scopesOf(mapping, undefined), async (scope) => {
            const { table, columns } = scope;
            const is = (value: string): SQL | undefined =>
              by === 'id' ? hasId(table, value) : columns[by] && hasText(table, columns[by], value);
            return readSummaries(transaction, narrowed(scope, anyOf(...values.map(is))), most);
          }),
        { statementMs: timeoutMs },
      ),

    mentions: (cursor, search, take) =>
      blamingCursor(
        cursor,
        database.read(
          (transaction, mapping) =>
            readMentions(transaction, scopesOf(mapping, undefined), cursor, search, take),
          { statementMs: search.timeoutMs },
        ),
      ),

    get: (address) => database.read((transaction, mapping) => readMessage(transaction, mapping, address)),

    payload: (address) => readPayload(database, address),

    timeline: (address, statementMs) =>
      database.read((transaction, mapping) => readTimeline(transaction, mapping, address), { statementMs }),

    failures: (query, take, statementMs) =>
      database.read(
        async (transaction, mapping) => {
          for (const scope of selectedScopes(mapping, query))
            for await (const page of readFailures(transaction, scope)) if (!take(page)) return false;
          return true;
        },
        { statementMs },
      ),

    sample: (state, fields, { rows, longest, timeoutMs }) =>
      database.read(
        (transaction, mapping) =>
          fromEach(scopesOf(mapping, state), async (scope) => {
            const wanted = fields.map((field) => ({ expression: scope.columns[field], most: longest }));
            return (await readValues(transaction, scope, wanted, rows)).map(({ values }) => values);
          }),
        { statementMs: timeoutMs },
      ),

    wholeRows: (query, rows, longest) => readWholeRows(database, query, rows, longest),
  };
}
