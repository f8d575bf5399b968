import { type SQL, sql } from 'drizzle-orm';
import type { ContentField } from '@/contract/content-change';
import { jsonErrorAt } from '@/contract/json-error';
import { limits } from '@/contract/limits';
import type { Transaction } from '@/outbox/postgres/connection';
import type { Exclusion } from '@/outbox/postgres/dry-run/conditions';
import { hasIdIn, idOf } from '@/outbox/postgres/keys';
import type { Scope } from '@/outbox/postgres/mapping';
import { asText, commaList } from '@/outbox/postgres/sql';
import { contentColumnOf } from './plan-content';

const bytesOf = (scope: Scope, field: ContentField): SQL =>
  sql`octet_length(${asText(scope.columns[field])})`;
const mostBytes = sql.raw(String(limits.editedBytes));

export function oversizedContent(scope: Scope, fields: ContentField[]): Exclusion[] {
  return fields.map((field) => ({
    reason: `Its ${field} ${field === 'headers' ? 'are' : 'is'} larger than ${limits.editedBytes / 1024} KiB, the most that can be edited`,
    condition: sql`${bytesOf(scope, field)} > ${mostBytes}`,
  }));
}

export const messageIdOf = ({ columns, table }: Scope): SQL =>
  sql`coalesce(${asText(columns.messageId)}, ${idOf(table)})`;

/** A row's `RowContent`, as JSON. */
export function contentOf(scope: Scope, fields: ContentField[]): SQL {
  const texts = fields.map((field) => sql`${sql.raw(`'${field}'`)}, ${asText(scope.columns[field])}`);
  return sql`json_build_object('messageId', ${messageIdOf(scope)}, ${commaList(texts)})`;
}

const comparedRows = 50;

/** `others` has the source's other rows, which may be in another table than the one that is edited. */
export async function holdsJson(
  transaction: Transaction,
  scope: Scope,
  others: Scope[],
  exceptId: string,
): Promise<boolean> {
  if (/^jsonb?$/.test(contentColumnOf(scope, 'payload').type)) return true;
  const payloads: string[] = [];
  for (const other of others) {
    const isAnother =
      other.table.oid === scope.table.oid ? sql`not ${hasIdIn(scope.table, [exceptId])}` : sql`true`;
    // The first rows that the table gives, so that this costs the same however large it is.
    const rows = await transaction.texts<[string]>(sql`
      select _oc_text from (select ${asText(other.columns.payload)} as _oc_text from ${other.table.sql}
        where ${other.predicate} and ${isAnother} limit ${comparedRows}::int) _oc_rows where octet_length(_oc_text) <= ${mostBytes}`);
    payloads.push(...rows.flat());
  }
  const documents = payloads.filter((text) => /^\s*[{[]/.test(text) && jsonErrorAt(text) === undefined);
  return documents.length > payloads.length / 2;
}
