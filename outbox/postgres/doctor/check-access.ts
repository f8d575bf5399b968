import { sql } from 'drizzle-orm';
import type { Check } from '@/contract/api/doctor';
import type { SourceSettings } from '@/contract/config/source';
import type { Transaction } from '@/outbox/postgres/connection';
import { shapeOf, shapesNamed } from '@/outbox/postgres/discovery/shapes';
import type { Mapping } from '@/outbox/postgres/mapping';
import { finding, orPassed, tablesOf } from './finding';

/** The GRANT statements needed to read the table of this name. None if the name is ambiguous. */
export async function grantsForName(transaction: Transaction, name: string): Promise<string[]> {
  const [shape, ...others] = await shapesNamed(transaction, name);
  return shape && others.length === 0 ? shape.grants : [];
}

/**
 * The GRANT statements for all of a source's tables, by name: without USAGE on a schema, the mapping cannot
 * be resolved.
 */
export async function grantsForNames(
  transaction: Transaction,
  { table, states }: SourceSettings,
): Promise<string[]> {
  const names = [
    table,
    ...Object.values(states).flatMap((rows) => (typeof rows === 'object' ? [rows.table] : [])),
  ];
  const grants: string[] = [];
  for (const name of names) grants.push(...(await grantsForName(transaction, name)));
  return [...new Set(grants)];
}

export async function checkGrants(transaction: Transaction, mapping: Mapping): Promise<Check[]> {
  const findings: Check[] = [];
  for (const { table } of tablesOf(mapping)) {
    const { grants } = await shapeOf(transaction, table);
    if (grants.length === 0) continue;
    const some = await transaction.rows(
      sql`select where has_any_column_privilege(${String(table.oid)}::oid, 'SELECT')`,
    );
    findings.push(
      some.length > 0
        ? finding(
            'grants',
            'warning',
            `This role may read only some columns of ${table.name}. Opening a message and any repair need them all.`,
            grants,
          )
        : finding('grants', 'error', `This role may not read ${table.name}.`, grants),
    );
  }
  return orPassed('grants', findings, "This role may read the source's tables.");
}

export async function checkRowSecurity(transaction: Transaction, mapping: Mapping): Promise<Check[]> {
  const findings: Check[] = [];
  for (const { table } of tablesOf(mapping)) {
    const [active] = await transaction.rows<{ remedy: string }>(sql`
      select format('ALTER ROLE %I BYPASSRLS;', current_user) as remedy where row_security_active(${String(table.oid)}::oid)`);
    if (!active) continue;
    const hides = `Row-level security can hide rows of ${table.name} from this role`;
    findings.push(
      mapping.settings.rowSecurity === 'accept'
        ? finding(
            'row-security',
            'warning',
            `${hides}. With \`rowSecurity: accept\`, figures and repairs cover only the rows that it sees.`,
          )
        : finding(
            'row-security',
            'error',
            `${hides}, so reads fail rather than count too few. Let the role bypass it, or set \`rowSecurity: accept\` to work with the rows that it sees.`,
            [active.remedy],
          ),
    );
  }
  return orPassed('row-security', findings, 'No policy hides rows from this role.');
}
