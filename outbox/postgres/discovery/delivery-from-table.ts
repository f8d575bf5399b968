import type { Transaction } from '@/outbox/postgres/connection';
import { noteOnTouchedRows } from './claims';
import { ask, assume, type Delivery, leaveOpen, type Note } from './inference';
import { markerFor } from './markers';
import type { Profile } from './profile';
import { statesFromMarkers } from './states-from-markers';
import { statesFromStatus } from './states-from-status';
import { statusColumnOf } from './status-column';
import { readStatusValues } from './status-values';
import { columnsFor } from './vocabulary';

function noDeadStateNote(profile: Profile): Note {
  const [attempts] = columnsFor(profile, 'attempts');
  const advice = attempts
    ? `If the relay gives up at a limit that the application keeps, fill in states.dead as the pending predicate AND ${attempts.quoted} >= LIMIT, and add AND ${attempts.quoted} < LIMIT to states.pending.`
    : 'If the relay ever gives up on a row, fill in the predicate for such rows in states.dead.';
  const note = leaveOpen(
    ['dead'],
    `Nothing here marks a row as dead, so the dead count is unknown. ${advice}`,
  );
  // Rows that the relay has given up at its limit are counted as backlog until this is known.
  return attempts ? ask(note, 'After how many attempts does the relay give up?', 'backlog', 'dead') : note;
}

async function inferStates(
  transaction: Transaction,
  profile: Profile,
  hasDeadLetters: boolean,
): Promise<Delivery> {
  const { column, note } = statusColumnOf(profile);
  const choice = note ? [note] : [];
  if (column) {
    const { values, notes } = await readStatusValues(transaction, profile, column);
    const inferred = statesFromStatus(profile, column, values, hasDeadLetters);
    return { ...inferred, notes: [...choice, ...inferred.notes, ...notes] };
  }
  const { deletesOnSuccess, states, notes } = statesFromMarkers(profile, hasDeadLetters);
  if (profile.published && !states.sent && (states.pending ?? 'true') === 'true') {
    const text =
      'Nothing marks a row as sent and a publication carries its inserts, so the relay is taken to read the WAL. If it polls and deletes instead, remove relay and set states.pending to true.';
    return {
      states: {},
      relay: { reads: 'wal' },
      notes: [ask(assume(text), 'Does the relay read the WAL?', 'backlog')],
    };
  }
  return { states, relay: deletesOnSuccess ? { deletesOnSuccess } : undefined, notes: [...choice, ...notes] };
}

/** How rows are delivered, guessed from the table alone. */
export async function deliveryFromTable(
  transaction: Transaction,
  profile: Profile,
  hasDeadLetters: boolean,
): Promise<Delivery> {
  const delivery = await inferStates(transaction, profile, hasDeadLetters);
  const { states, relay, notes } = delivery;
  const touched =
    states.pending && !states.inFlight && (await noteOnTouchedRows(transaction, profile, states.pending));
  if (touched) notes.push(touched);
  const softDeleted = markerFor(profile, 'deletedFlag', 'deletedAt');
  const where = softDeleted && states.sent !== softDeleted.set ? softDeleted.unset : undefined;
  if (where) {
    const note = assume(
      `The relay is taken to pass over soft-deleted rows, so only rows where ${where} count.`,
    );
    notes.push(ask(note, 'Does the relay pass over soft-deleted rows?', 'backlog', 'dead'));
  }
  if (profile.published && relay?.reads !== 'wal') {
    const text =
      "A publication carries this table's inserts, but the relay is taken to poll it. If it reads the WAL, set relay.reads to wal: an UPDATE would deliver nothing.";
    notes.push(ask(assume(text), 'Does the relay poll this table, or read the WAL?', 'backlog'));
  }
  const [jobId] = columnsFor(profile, 'jobId').filter(
    ({ name }) => !profile.table.key.some((key) => key.name === name),
  );
  const replayWarning =
    jobId &&
    `A replay assumes that a relay polls this table. ${jobId.quoted} suggests that a queued job sends each row instead. If so, nothing will send a replayed row, and the application's own replay may no longer accept it: replay through the application.`;
  if (replayWarning)
    notes.push(ask(assume(replayWarning), 'Does anything poll this table for pending rows?'));
  return {
    ...delivery,
    where,
    replayWarning,
    whyNoDead: states.pending ? noDeadStateNote(profile) : undefined,
  };
}
