import { sql } from 'drizzle-orm';
import type { Transaction } from '@/outbox/postgres/connection';
import { isSourceError } from '@/outbox/source-error';
import { fillIn, type Values } from './parameters';

/** Runs one of a preset's own queries. It finds nothing where the role may not read what it asks for. */
export async function runPresetQuery<Row extends object>(
  transaction: Transaction,
  query: string,
  values: Values,
): Promise<Row[]> {
  try {
    return await transaction.savepoint(() => transaction.rows<Row>(sql.raw(fillIn(query, values))));
  } catch (error) {
    if (isSourceError(error) && error.failure !== 'unreachable') return [];
    throw error;
  }
}
