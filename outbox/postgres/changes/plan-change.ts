import type { SQL } from 'drizzle-orm';
import { type ActionSettings, assignmentPattern } from '@/contract/config/repairs';
import { ConsoleError } from '@/contract/errors';
import type { Footprint, TableReference } from '@/contract/footprint';
import { type State, stateLabels } from '@/contract/states';
import { type Column, describeTable, requireColumn, type Table } from '@/outbox/postgres/catalog';
import type { Transaction } from '@/outbox/postgres/connection';
import { type Mapping, requireScope, type StateScope } from '@/outbox/postgres/mapping';
import { cascadesFrom } from '@/outbox/postgres/side-effects';
import { fragment } from '@/outbox/postgres/sql';

export type RepairKind = 'replay' | 'discard' | 'purge';

export const repairableStates: Record<RepairKind, State[]> = {
  replay: ['dead', 'sent', 'inFlight', 'retrying'],
  discard: ['dead', 'pending', 'retrying'],
  purge: ['sent', 'discarded', 'dead'],
};

export interface Assignment {
  column: Column;
  expression: SQL;
}

/** What one kind of operation does to the rows of one state. */
export interface Change {
  action: Exclude<Footprint['action'], 'undo'>;
  scope: StateScope;
  assignments: Assignment[];
  call?: SQL;
  insertion?: { table: Table; values: Assignment[] };
  notify?: { channel: string; payload: string };
}

function refuse(reason: string): never {
  throw new ConsoleError('not-supported', reason);
}

function assignmentsOf(table: Table, texts: string[] = []): Assignment[] {
  return texts.map((text) => {
    const [, name = '', expression = ''] = assignmentPattern.exec(text) ?? [];
    return { column: requireColumn(table, name), expression: fragment(expression) };
  });
}

async function insertionOf(
  transaction: Transaction,
  mapping: Mapping,
  from: Table,
  { into, values, omit }: NonNullable<ActionSettings['move']>,
): Promise<Change['insertion']> {
  const named = into === undefined ? undefined : await describeTable(transaction, into);
  const table = named && named.oid !== mapping.main.table.oid ? named : mapping.main.table;
  const given = assignmentsOf(table, values);
  const taken = [...given.map(({ column }) => column), ...omit.map((name) => requireColumn(table, name))];
  const copied = table.columns
    .filter(
      (column) =>
        !column.generated && !taken.includes(column) && from.columns.some(({ name }) => name === column.name),
    )
    .map((column) => ({ column, expression: column.sql }));
  return { table, values: [...copied, ...given] };
}

/** The rows that an operation on this state works on. */
export function repairScope(mapping: Mapping, kind: RepairKind, state: State): StateScope {
  if (!repairableStates[kind].includes(state)) {
    const allowed = repairableStates[kind].map((name) => stateLabels[name]).join(', ');
    refuse(`A ${kind} takes rows that are ${allowed}; not ones that are ${stateLabels[state]}.`);
  }
  // A WAL relay has been handed every committed row, so all of them can be resent.
  const unmarked = mapping.settings.relay.reads === 'wal' && Object.keys(mapping.states).length === 0;
  return unmarked && kind === 'replay' && state === 'sent'
    ? { ...mapping.main, state }
    : requireScope(mapping, state);
}

function replayAction(
  { settings: { replay }, states, main }: Mapping,
  { state, table }: StateScope,
): ActionSettings {
  if (!replay) refuse('The source has no `replay` setting.');
  const own =
    state === 'sent' || state === 'inFlight' || state === 'retrying' ? replay.from[state] : undefined;
  if (own) return 'unavailable' in own ? refuse(own.unavailable) : own;
  if (table.oid !== (states.dead ?? main).table.oid) {
    refuse(
      `\`replay\` describes the table of the dead rows. Rows that are ${stateLabels[state]} need \`replay.from.${state}\`.`,
    );
  }
  return replay;
}

/** Undefined where the rows are archived and deleted. */
function actionOf(mapping: Mapping, kind: RepairKind, scope: StateScope): ActionSettings | undefined {
  if (kind === 'replay') return replayAction(mapping, scope);
  const describesTable = scope.table.oid === (mapping.states.dead ?? mapping.main).table.oid;
  return kind === 'discard' && describesTable ? mapping.settings.discard : undefined;
}

export function requireWritableTable({ name, kind, keyIsUnique }: Table): void {
  if (kind === 'view' || kind === 'foreign')
    refuse(`${name} is a ${kind === 'view' ? 'view' : 'foreign table'}, so it is read-only.`);
  if (!keyIsUnique)
    refuse(`${name} has no unique, not-null key, so a change could not be held to the approved rows.`);
}

export async function refuseCascades(transaction: Transaction, table: Table): Promise<void> {
  const [cascade] = await cascadesFrom(transaction, table);
  if (cascade) {
    refuse(
      `Deleting from ${table.name} also ${cascade.effect} rows of ${cascade.table}, through the constraint ${cascade.constraint}, and the archive would not hold them.`,
    );
  }
}

/** Throws `not-supported`, with the reason, where the mapping or the table does not allow it. */
export async function planChange(
  transaction: Transaction,
  mapping: Mapping,
  kind: RepairKind,
  state: State,
): Promise<Change> {
  const { unavailable, relay, replay } = mapping.settings;
  if (unavailable[kind]) refuse(unavailable[kind]);
  const scope = repairScope(mapping, kind, state);
  requireWritableTable(scope.table);
  const settings = actionOf(mapping, kind, scope);
  const action = !settings
    ? 'delete'
    : settings.set
      ? 'set'
      : settings.call
        ? 'call'
        : settings.move
          ? 'move'
          : 'copy';
  const inserts = settings?.move ?? settings?.copy;
  const insertion = inserts && (await insertionOf(transaction, mapping, scope.table, inserts));

  if (insertion) requireWritableTable(insertion.table);
  if (action === 'delete' || action === 'move') await refuseCascades(transaction, scope.table);
  if (
    kind === 'replay' &&
    relay.reads === 'wal' &&
    (action === 'set' || action === 'copy') &&
    scope.table.oid === mapping.main.table.oid
  ) {
    refuse(
      'This relay reads inserts from the WAL: an UPDATE would deliver nothing, and leave the row looking pending. Use `replay.move`.',
    );
  }
  return {
    action,
    scope,
    assignments: assignmentsOf(scope.table, settings?.set ?? settings?.copy?.set),
    call: settings?.call === undefined ? undefined : fragment(settings.call),
    insertion,
    notify: kind === 'replay' ? replay?.notify : undefined,
  };
}

export function referenceTo({ name, key }: Table): TableReference {
  return { name, key: key.map((column) => column.name) };
}

export function footprintOf({ action, scope, insertion, assignments }: Change): Footprint {
  return {
    action,
    table: referenceTo(scope.table),
    into: insertion ? referenceTo(insertion.table) : null,
    columns: assignments.map(({ column }) => column.name),
  };
}
