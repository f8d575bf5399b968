import { sql } from 'drizzle-orm';
import type { Transaction } from '@/outbox/postgres/connection';
import { fragment } from '@/outbox/postgres/sql';

const longestValue = 500;

export async function readViolations(
  transaction: Transaction,
  query: string,
  limit: number,
): Promise<[column: string, text: string | null][][]> {
  const rows = await transaction.rows<{ cells: [string, string | null][] | null }>(sql`
    select (select json_agg(array[key, left(value, ${longestValue})]) from json_each_text(to_json(_oc_violation))) as cells
    from ${fragment(query)} _oc_violation limit ${limit}`);
  return rows.map(({ cells }) => cells ?? []);
}
