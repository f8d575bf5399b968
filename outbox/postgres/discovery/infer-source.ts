import type { z } from 'zod';
import type { Columns } from '@/contract/config/mapping';
import type { sourceSettings } from '@/contract/config/source';
import type { Transaction } from '@/outbox/postgres/connection';
import { expressionOf } from './assignments';
import { deadLetterState, holdsCopies } from './dead-letter-table';
import { inferColumns } from './infer-columns';
import { inferKey } from './infer-key';
import { ask, assume, type Delivery, leaveOpen, listOf, type Note } from './inference';
import { type Profile, readProfile } from './profile';
import { deliveryFromQuery } from './relay-query/delivery-from-query';
import type { RelayStatement } from './relay-query/read-relay-query';
import type { Shape } from './shapes';
import { deliveryFromTable } from './delivery-from-table';
import { columnsFor, isTimestamp } from './vocabulary';

export interface InferredSource extends Pick<Delivery, 'replayed'> {
  /** With a `url`, these are a working source. */
  settings: Omit<z.input<typeof sourceSettings>, 'url'>;
  notes: Note[];
}

function unusedDeadLettersNote({ qualified, grants }: Shape, hasDeadState: boolean): Note {
  const next = hasDeadState
    ? 'They are not counted.'
    : `To count them, run ${grants.join(' ')} and then init again.`;
  return leaveOpen(
    hasDeadState ? [] : ['dead'],
    `${qualified} seems to hold dead messages of this outbox. ${next}`,
  );
}

function zoneNote(zoneless: string[]): Note {
  const text = `The times in ${listOf(zoneless)} have no zone, and are taken to be UTC. If the application writes local time, name its zone in timezone.`;
  return ask(assume(text), 'Does the application write its times in UTC?', 'ages');
}

/** Without a count of attempts, a due time in the future may be a schedule or a backoff. */
function inferNeverTried(
  profile: Profile,
  { dueAt, attempts, error }: Columns,
): { neverTried?: string; notes: Note[] } {
  if (!dueAt || attempts) return { notes: [] };
  const tried = columnsFor(profile, 'triedAt').find((column) => isTimestamp(column) && !column.notNull);
  if (tried || error) return { neverTried: tried && `${tried.quoted} IS NULL`, notes: [] };
  const due = expressionOf(dueAt);
  const text = `Nothing shows whether a row has been tried, so ${due} in the future is taken for a backoff, and the row counts as backlog. If the relay never moves that time, set neverTried to true.`;
  return { notes: [ask(assume(text), `Does the relay move ${due} when a try fails?`, 'backlog')] };
}

/** Infers the mapping of an outbox that has no preset. Each guess gets a note. */
export async function inferSource(
  transaction: Transaction,
  shape: Shape,
  { deadLetters, statement }: { deadLetters?: Shape; statement?: RelayStatement },
): Promise<InferredSource> {
  const profile = await readProfile(transaction, shape);
  const { key, notes } = inferKey(profile);
  const mapped = inferColumns(profile, ['sentAt']);
  const deadRowsMove = !!deadLetters && !(await holdsCopies(transaction, profile, deadLetters));
  const delivery = await (statement
    ? deliveryFromQuery(transaction, profile, statement, deadRowsMove)
    : deliveryFromTable(transaction, profile, deadRowsMove));
  // Dead rows in the outbox itself take precedence over a table that is only named like a dead-letter table.
  const isReadable = deadLetters && deadLetters.grants.length === 0 && !delivery.states.dead;
  const moved = isReadable ? deadLetterState(await readProfile(transaction, deadLetters), mapped) : undefined;
  const states = { ...delivery.states, dead: moved?.dead ?? delivery.states.dead };
  notes.push(...(statement?.notes ?? []), ...mapped.notes, ...delivery.notes, ...(moved?.notes ?? []));
  if (deadLetters && !moved) notes.push(unusedDeadLettersNote(deadLetters, !!states.dead));
  else if (!states.dead && delivery.whyNoDead) notes.push(delivery.whyNoDead);
  const zoneless = [...new Set([...mapped.zoneless, ...(moved?.zoneless ?? [])])];
  if (zoneless.length > 0) notes.push(zoneNote(zoneless));

  const columns = { ...mapped.columns, ...delivery.columns };
  const { neverTried, notes: triedNotes } = inferNeverTried(profile, columns);
  notes.push(...triedNotes);

  const settings = {
    table: profile.qualified,
    where: delivery.where,
    key,
    timezone: zoneless.length > 0 ? 'UTC' : undefined,
    columns,
    neverTried,
    states: Object.values(states).some(Boolean) ? states : undefined,
    relay: delivery.relay,
    warnings: delivery.replayWarning ? { replay: [delivery.replayWarning] } : undefined,
  };
  // The round trip through JSON drops undefined values, which a config file cannot hold.
  return {
    settings: JSON.parse(JSON.stringify(settings)) as typeof settings,
    notes,
    replayed: delivery.replayed,
  };
}
