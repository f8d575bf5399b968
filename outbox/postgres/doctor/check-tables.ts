import { sql } from 'drizzle-orm';
import type { Check } from '@/contract/api/doctor';
import type { SourceSettings } from '@/contract/config/source';
import { isConsoleError } from '@/contract/errors';
import type { Table } from '@/outbox/postgres/catalog';
import { isStandby } from '@/outbox/postgres/changes/batch-transaction';
import { requireWritableTable } from '@/outbox/postgres/changes/plan-change';
import type { Transaction } from '@/outbox/postgres/connection';
import type { Mapping } from '@/outbox/postgres/mapping';
import { doubtParameters } from '@/outbox/presets/doubt-parameters';
import { missingPresetColumns } from '@/outbox/presets/missing-columns';
import { finding, tablesOf } from './finding';

export async function checkServer(transaction: Transaction, { writable }: SourceSettings): Promise<Check[]> {
  const [server] = await transaction.rows<{ description: string }>(sql`
    select format('Connected to %I as %I, on PostgreSQL %s.', current_database(), current_user,
      split_part(current_setting('server_version'), ' ', 1)) as description`);
  const checks = [finding('connection', 'ok', server?.description ?? '')];
  if (await isStandby(transaction)) {
    const text =
      'This server is a standby, so the source is read-only, and its figures may lag behind the primary. Repairs need the URL of the primary.';
    checks.push(finding('connection', writable ? 'warning' : 'note', text));
  }
  return checks;
}

export function whyReadOnly(table: Table): string | undefined {
  try {
    requireWritableTable(table);
    return undefined;
  } catch (error) {
    if (!isConsoleError(error)) throw error;
    return error.message;
  }
}

function checkTable(table: Table, writable: boolean): Check[] {
  const readOnly = whyReadOnly(table);
  const keyless = `${table.name} has no primary key, so its messages cannot be listed. Name the columns that identify a row in \`key\`.`;
  const key = table.key.map(({ name }) => name).join(', ');
  return [
    readOnly
      ? finding('table', writable ? 'warning' : 'note', readOnly)
      : finding('table', 'ok', `${table.name} has the unique key (${key}).`),
    ...(table.key.length === 0 ? [finding('table', 'warning', keyless)] : []),
  ];
}

export async function checkTables(transaction: Transaction, mapping: Mapping): Promise<Check[]> {
  const { preset, writable } = mapping.settings;
  const mismatches = (await missingPresetColumns(mapping)).map(({ table, column }) =>
    finding(
      'table',
      'error',
      `The preset ${preset} needs the column ${column}, which ${table} does not have. Check the library's version, or override the settings that use it.`,
    ),
  );
  const doubts = (await doubtParameters(transaction, mapping.settings)).map((text) =>
    finding('table', 'warning', text),
  );
  return [...mismatches, ...doubts, ...tablesOf(mapping).flatMap(({ table }) => checkTable(table, writable))];
}
