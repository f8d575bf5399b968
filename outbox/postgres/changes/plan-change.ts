import { whyUnavailable } from '@/contract/config/mapped-fields';
import { actionNames, type ActionSettings, assignmentPattern, replayFrom } from '@/contract/config/repairs';
import { stateLabels } from '@/contract/states';
import type { Change, ConfiguredRepair } from '@/outbox/changes';
import { describeTable, requireColumn, type Table } from '@/outbox/postgres/catalog';
import type { Transaction } from '@/outbox/postgres/connection';
import { type Mapping, requireScope, type StateScope } from '@/outbox/postgres/mapping';
import { cascadesFrom } from '@/outbox/postgres/side-effects';
import { fragment } from '@/outbox/postgres/sql';
import { planCorrection, planEdit } from './plan-content';
import { type Assignment, type PlannedChange, refuse } from './planned-change';
import { wholeTable } from './whole-tables';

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
): Promise<PlannedChange['insertion']> {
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

function replayAction(
  { settings: { replay }, states, main }: Mapping,
  { state, table }: StateScope,
): ActionSettings {
  if (!replay) refuse('The source has no `replay` setting.');
  const own = replayFrom(replay, state);
  if (own !== replay) return 'unavailable' in own ? refuse(own.unavailable) : own;
  if (table.oid !== (states.dead ?? main).table.oid) {
    refuse(
      `\`replay\` describes the table of the dead rows. Rows that are ${stateLabels[state]} need \`replay.from.${state}\`.`,
    );
  }
  return replay;
}

function discardAction(
  { settings, states, main }: Mapping,
  { table }: StateScope,
): ActionSettings | 'delete' {
  // The setting describes the table of the dead rows. Rows elsewhere have no way to be marked.
  return (table.oid === (states.dead ?? main).table.oid && settings.discard) || 'delete';
}

interface RepairRules {
  action(mapping: Mapping, scope: StateScope): ActionSettings | 'delete';
  /** It hands the rows to the relay. */
  delivers: boolean;
}

const repairRules: Record<ConfiguredRepair, RepairRules> = {
  replay: { action: replayAction, delivers: true },
  discard: { action: discardAction, delivers: false },
  purge: { action: () => 'delete', delivers: false },
};

/** The rows that a change works on. */
export function repairScope(mapping: Mapping, { repair, state, table }: Change): StateScope {
  if (repair === 'erase') return { ...wholeTable(mapping, table), state };
  // A WAL relay has been handed every committed row, so all of them can be resent.
  const unmarked = mapping.settings.relay.reads === 'wal' && Object.keys(mapping.states).length === 0;
  return unmarked && (repair === 'replay' || repair === 'correct') && state === 'sent'
    ? { ...mapping.main, state }
    : requireScope(mapping, state);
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

/** The repair as its settings describe it. It may yet turn out that the relay would not notice it. */
async function planConfigured(
  transaction: Transaction,
  mapping: Mapping,
  repair: ConfiguredRepair,
  scope: StateScope,
): Promise<PlannedChange> {
  const { action: actionOf, delivers } = repairRules[repair];
  const chosen = actionOf(mapping, scope);
  const settings = chosen === 'delete' ? undefined : chosen;
  const action = chosen === 'delete' ? chosen : actionNames.find((name) => chosen[name] !== undefined);
  if (!action) throw new Error(`The settings of a ${repair} name no action.`);
  const inserts = settings?.move ?? settings?.copy;
  const insertion = inserts && (await insertionOf(transaction, mapping, scope.table, inserts));

  if (insertion) requireWritableTable(insertion.table);
  return {
    action,
    scope,
    assignments: assignmentsOf(scope.table, settings?.set ?? settings?.copy?.set),
    call: settings?.call === undefined ? undefined : fragment(settings.call),
    insertion,
    notify: delivers ? mapping.settings.replay?.notify : undefined,
  };
}

function planRepair(
  transaction: Transaction,
  mapping: Mapping,
  { repair, fields = ['payload'] }: Change,
  scope: StateScope,
): Promise<PlannedChange> {
  const planReplay = async (): Promise<PlannedChange> => {
    const reason = whyUnavailable(mapping.settings, 'replay', scope.state);
    return reason ? refuse(reason) : planConfigured(transaction, mapping, 'replay', scope);
  };
  if (repair === 'erase') return planConfigured(transaction, mapping, 'purge', scope);
  if (repair === 'edit') return planEdit(mapping, scope, fields, planReplay);
  if (repair === 'correct') return planCorrection(transaction, mapping, scope, fields, planReplay);
  return planConfigured(transaction, mapping, repair, scope);
}

/** Throws `not-supported`, with the reason, where the mapping or the table does not allow it. */
export async function planChange(
  transaction: Transaction,
  mapping: Mapping,
  change: Change,
): Promise<PlannedChange> {
  const reason = whyUnavailable(mapping.settings, change.repair, change.state);
  if (reason) refuse(reason);
  const scope = repairScope(mapping, change);
  requireWritableTable(scope.table);
  const planned = await planRepair(transaction, mapping, change, scope);
  const { action } = planned;
  if (action === 'delete' || action === 'move') await refuseCascades(transaction, scope.table);
  const updatesMainTable =
    (action === 'set' || action === 'copy') && scope.table.oid === mapping.main.table.oid;
  if (change.repair === 'replay' && mapping.settings.relay.reads === 'wal' && updatesMainTable)
    refuse(
      'This relay reads inserts from the WAL: an UPDATE would deliver nothing, and leave the row looking pending. Use `replay.move`.',
    );
  return planned;
}
