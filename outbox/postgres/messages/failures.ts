import { sql } from 'drizzle-orm';
import type { FailedRow } from '@/outbox/messages';
import type { Transaction } from '@/outbox/postgres/connection';
import { idOf } from '@/outbox/postgres/keys';
import type { Scope } from '@/outbox/postgres/mapping';
import { timeText } from '@/outbox/postgres/time';
import { errorTextOf } from './error-text';
import { labelOf } from './summaries';

/** Unsorted and ungrouped: reading them is all that the source does for the causes. */
export function readFailures(transaction: Transaction, scope: Scope): AsyncIterable<FailedRow[]> {
  const { table, columns, predicate } = scope;
  const query = sql`
    select ${idOf(table)} as id, ${labelOf(columns.type)} as type, ${errorTextOf(scope)} as "errorText",
      coalesce(${timeText(columns.finishedAt)}, ${timeText(columns.createdAt)}) as "seenAt",
      ${columns.finishedAt?.stored ?? sql`null`} is null as "byCreation"
    from ${table.sql} where ${predicate}`;
  return transaction.pages<FailedRow>(query, 2000);
}
