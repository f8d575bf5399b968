import { ConsoleError } from '@/contract/errors';
import type { Transaction } from '@/outbox/postgres/connection';
import { ask, type Delivery, leaveOpen, type Note } from '@/outbox/postgres/discovery/inference';
import { mostStatusValues, type Profile } from '@/outbox/postgres/discovery/profile';
import { deletesOnSuccessNote } from '@/outbox/postgres/discovery/states-from-markers';
import { readStatusValues } from '@/outbox/postgres/discovery/status-values';
import { columnsFromQuery } from './columns-from-query';
import { comparedValuesIn, functionNamesIn, holdsFor, sidesOf } from './expressions';
import { allOf, factored } from './formulas';
import { hiddenDeadTestOf } from './marks';
import { type PickedRows, pickedRowsOf, valueAssignedTo } from './picked-rows';
import { requireFittingValues } from './plan-condition';
import { noteOnSplicedSql, notesOnQuery, otherConditionsOf } from './query-notes';
import { readConditions, tracksDelivery } from './read-conditions';
import type { RelayStatement } from './read-relay-query';
import type { Condition } from './roles';
import { asWritten, requireValues, settleCondition, type SettledCondition } from './settle-conditions';
import { settledQuery } from './settled-query';
import { statesFromQuery } from './states-from-query';
import type { Status } from './waiting-rows';

/** The relay remembers how far it has come, so no row shows whether it was sent. */
function positionElsewhere(text: string): Delivery {
  const note = leaveOpen(
    ['pending', 'sent'],
    `The relay keeps its position outside this query (\`${text}\`), so the rows do not show which are sent. If a table holds that position, put a subquery that reads it in place of the value, and run init again.`,
  );
  return {
    states: {},
    relay: { reads: 'cursor' },
    notes: [ask(note, 'Where does the relay keep its position?', 'backlog')],
  };
}

/** `status = 'new'` names a value of the column, while `lower(status) = 'new'` and `status < 2` do not. */
function valuesNamedBy({ atom }: Condition): string[] {
  return functionNamesIn(atom).length === 0 && !sidesOf(atom) ? comparedValuesIn(atom) : [];
}

/** No status if its tests cannot be worked out for each value, as with LIKE. */
async function readStatus(
  transaction: Transaction,
  profile: Profile,
  picked: PickedRows,
  tests: Condition[],
): Promise<{ status?: Status; notes: Note[] }> {
  const column = tests[0]?.column;
  if (!column || tests.some(({ atom }) => holdsFor(atom, '0') === undefined)) return { notes: [] };
  const assigned = valueAssignedTo(picked, column);
  const named = [...tests.flatMap(valuesNamedBy), ...(assigned === undefined ? [] : [assigned])];
  const { values, notes } = await readStatusValues(transaction, profile, column, named);
  return values.length <= mostStatusValues ? { status: { column, values, assigned }, notes } : { notes: [] };
}

/** The test of the status is all that is known: what fails it may be sent or dead. */
function statusUnread(conditions: SettledCondition[], pending: string | undefined): Delivery {
  const column = conditions.find(({ role }) => role === 'status')?.column?.quoted;
  const note = leaveOpen(
    ['dead', 'sent'],
    `The values of ${column} cannot be sorted by the relay's query, so only the pending rows are known. Under states, fill in dead and sent.`,
  );
  return {
    states: { pending },
    notes: [ask(note, `Which values of ${column} mean sent, and which dead?`, 'dead')],
  };
}

/** How rows are delivered, as the relay's own query shows it. */
export async function deliveryFromQuery(
  transaction: Transaction,
  profile: Profile,
  { node, parameters, given, spliced }: RelayStatement,
  hasDeadLetters: boolean,
): Promise<Delivery> {
  const read = pickedRowsOf(node, profile);
  if (!read)
    throw new ConsoleError(
      'invalid-input',
      `The relay's query names ${profile.qualified}, but takes no rows from it. Paste the statement that picks the rows to send.`,
    );
  const hidden = await hiddenDeadTestOf(read.condition, spliced, profile);
  const picked = { ...read, condition: allOf(factored(read.condition), hidden?.test ?? true) };
  const { conditions: found, guessed } = readConditions(picked, profile);
  const position = found.find(({ role }) => role === 'position');
  if (position && !found.some(tracksDelivery) && !picked.deletes)
    return positionElsewhere(asWritten(position.atom, parameters));
  requireValues(found, parameters, profile);
  for (const { atom } of found) await requireFittingValues(transaction, profile, atom, given);

  const conditions: SettledCondition[] = [];
  for (const condition of found)
    conditions.push(await settleCondition(transaction, condition, parameters, profile));
  const statusTests = conditions.filter(({ role }) => role === 'status');
  const { status, notes: statusNotes } = await readStatus(transaction, profile, picked, statusTests);
  const delivery = await statesFromQuery({
    profile,
    picked,
    query: settledQuery(conditions, profile),
    status,
    hasDeadLetters,
  });
  const columns = columnsFromQuery(profile, picked, conditions);
  const splicedConditions = found.flatMap(({ atom }) =>
    'ParamRef' in atom ? [asWritten(atom, parameters)] : [],
  );
  const notes = [
    ...notesOnQuery(picked, conditions, { where: delivery.where, guessed }),
    ...[...spliced, ...splicedConditions].map(noteOnSplicedSql),
    ...(hidden ? [hidden.note] : []),
  ];
  if (statusTests.length > 0 && !status) {
    const unread = statusUnread(conditions, delivery.states.pending);
    return { ...unread, where: delivery.where, columns, notes: [...notes, ...unread.notes] };
  }

  const deletesOnSuccess =
    !delivery.states.sent && (picked.deletes || !status || status.column.allowed.length > 0);
  const followsCursor = conditions.some(({ role }) => role === 'cursor');
  return {
    ...delivery,
    columns,
    relay: followsCursor ? { reads: 'cursor' } : deletesOnSuccess ? { deletesOnSuccess } : undefined,
    notes: [
      ...notes,
      ...delivery.notes,
      ...statusNotes,
      ...(deletesOnSuccess && !picked.deletes ? [deletesOnSuccessNote] : []),
    ],
    whyNoDead: leaveOpen(
      ['dead'],
      "The relay's query gives up on no row, so none counts as dead. A row that always fails stays pending.",
    ),
    replayWarning:
      otherConditionsOf(conditions).length > 0
        ? "A replay writes only to the delivery columns. A row that fails another condition of the relay's query stays dead."
        : undefined,
  };
}
