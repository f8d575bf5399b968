import type { SQL } from 'drizzle-orm';
import type { ChangeSummary, TableReference } from '@/contract/change-summary';
import type { ContentField } from '@/contract/content-change';
import { ConsoleError } from '@/contract/errors';
import type { Column, Table } from '@/outbox/postgres/catalog';
import type { StateScope } from '@/outbox/postgres/mapping';

export interface Assignment {
  column: Column;
  expression: SQL;
}

/** A change, resolved against the catalog. */
export interface PlannedChange {
  action: Exclude<ChangeSummary['action'], 'undo'>;
  scope: StateScope;
  assignments: Assignment[];
  call?: SQL;
  insertion?: { table: Table; values: Assignment[] };
  notify?: { channel: string; payload: string };
  /** The columns that get a text of their own for each row: in the inserted row if there is one, or else in place. */
  rewritten?: { field: ContentField; column: Column }[];
}

export function refuse(reason: string): never {
  throw new ConsoleError('not-supported', reason);
}

/** The columns that are rewritten in the selected row itself. */
export function rewrittenInPlace({ insertion, rewritten = [] }: PlannedChange): Column[] {
  return insertion ? [] : rewritten.map(({ column }) => column);
}

export function referenceTo({ name, key }: Table): TableReference {
  return { name, key: key.map((column) => column.name) };
}

export function changeSummaryOf(change: PlannedChange): ChangeSummary {
  const { action, scope, insertion, assignments } = change;
  return {
    action,
    table: referenceTo(scope.table),
    into: insertion ? referenceTo(insertion.table) : null,
    columns: [...rewrittenInPlace(change), ...assignments.map(({ column }) => column)].map(
      ({ name }) => name,
    ),
  };
}
