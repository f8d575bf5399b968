import { sql } from 'drizzle-orm';
import type { Transaction } from '@/outbox/postgres/connection';
import { idOf } from '@/outbox/postgres/keys';
import type { Scope } from '@/outbox/postgres/mapping';
import { timeText } from '@/outbox/postgres/time';
import { errorTextOf } from './error-text';
import { labelOf } from './summaries';

export interface Failure {
  id: string;
  type: string | null;
  seenAt: string | null;
  /** It has no `finishedAt`, so `seenAt` is when it was created. */
  byCreation: boolean;
  errorText: string | null;
}

/** Unsorted and ungrouped: reading them is all that the source does for the causes. */
export function readFailures(transaction: Transaction, scope: Scope): AsyncIterable<Failure[]> {
  const { table, columns, predicate } = scope;
  const query = sql`
    select ${idOf(table)} as id, ${labelOf(columns.type)} as type, ${errorTextOf(scope)} as "errorText",
      coalesce(${timeText(columns.finishedAt)}, ${timeText(columns.createdAt)}) as "seenAt",
      ${columns.finishedAt?.stored ?? sql`null`} is null as "byCreation"
    from ${table.sql} where ${predicate}`;
  return transaction.pages<Failure>(query, 2000);
}
