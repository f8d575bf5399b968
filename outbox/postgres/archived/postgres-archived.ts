import { sql } from 'drizzle-orm';
import { minute } from '@/contract/duration';
import type { Archived, ArchivedRows } from '@/outbox/archived';
import type { Transaction } from '@/outbox/postgres/connection';
import { cutoffOf, isPastCutoffs } from '@/outbox/postgres/dry-run/conditions';
import type { Mapping, StateScope } from '@/outbox/postgres/mapping';
import { filterPredicate, reversed } from '@/outbox/postgres/messages/filter-predicate';
import type { SourceDatabase } from '@/outbox/postgres/source-database';
import { allOf, asText } from '@/outbox/postgres/sql';
import { instantOf, isoText, timeText } from '@/outbox/postgres/time';
import type { RowCondition } from '@/outbox/row-query';
import { ask } from './ask';
import { rowNumber } from './row-set';

/** A state with a table of its own has columns of its own. A table that has been renamed is found by the state. */
function scopeOf({ main, states }: Mapping, { table, state }: ArchivedRows): StateScope {
  const scopes = [states[state], main, ...Object.values(states)];
  return { ...(scopes.find((scope) => scope?.table.name === table) ?? states[state] ?? main), state };
}

async function pinTimes(transaction: Transaction, condition: RowCondition): Promise<RowCondition> {
  switch (condition.kind) {
    case 'and':
    case 'or': {
      const conditions = [];
      for (const part of condition.conditions) conditions.push(await pinTimes(transaction, part));
      return { ...condition, conditions };
    }
    case 'not':
      return { ...condition, condition: await pinTimes(transaction, condition.condition) };
    case 'age': {
      const time = await cutoffOf(transaction, condition.ms);
      return { kind: 'created', comparison: reversed[condition.comparison], time };
    }
    case 'created':
    case 'sent': {
      const [row] = await transaction.texts<[string]>(sql`select ${isoText(instantOf(condition.time))}`);
      return { ...condition, time: row?.[0] ?? condition.time };
    }
    default:
      return condition;
  }
}

const timeouts = { statementMs: minute };

export function postgresArchived({ read, connection }: SourceDatabase): Archived {
  return {
    pinTimes: (filter) =>
      connection.read(async (transaction) => ({
        ...filter,
        condition: await pinTimes(transaction, filter.condition),
      })),

    match: (archived, { filter, cutoffs }) =>
      read(async (transaction, mapping) => {
        const { rows, doubt } = await ask(
          transaction,
          scopeOf(mapping, archived),
          archived.images,
          (scope) => ({
            values: [asText(rowNumber)],
            condition: allOf(
              filter && filterPredicate(scope, filter),
              cutoffs && isPastCutoffs(scope, cutoffs),
            ),
          }),
        );
        return { matching: rows.map(([number]) => Number(number) - 1), doubt };
      }, timeouts),

    labels: (archived) =>
      read(async (transaction, mapping) => {
        const { rows, doubt } = await ask(
          transaction,
          scopeOf(mapping, archived),
          archived.images,
          ({ columns }) => ({
            values: [
              ...[columns.messageId, columns.aggregate, columns.type].map(asText),
              ...[columns.createdAt, columns.finishedAt].map(timeText),
            ],
            condition: sql`true`,
          }),
        );
        if (doubt) return undefined;
        return rows.map(
          ([messageId = null, aggregate = null, type = null, createdAt = null, finishedAt = null]) => ({
            messageId,
            aggregate,
            type,
            createdAt,
            finishedAt,
          }),
        );
      }, timeouts),
  };
}
