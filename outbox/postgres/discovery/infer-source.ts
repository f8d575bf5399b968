import type { z } from 'zod';
import type { Columns } from '@/contract/config/mapping';
import type { sourceSettings } from '@/contract/config/source';
import type { Transaction } from '@/outbox/postgres/connection';
import { inferColumns, type InferredColumns } from './infer-columns';
import { assume, type InferredStates, leaveOpen, listOf, type Note } from './inference';
import { markerFor } from './markers';
import { type Profile, readProfile, readStatusValues } from './profile';
import type { Shape } from './shapes';
import { statesFromMarkers } from './states-from-markers';
import { statesFromStatus, statusColumnOf } from './states-from-status';
import { columnsFor, compact } from './vocabulary';

export interface InferredSource {
  /** With a `url`, these are a working source. */
  settings: Omit<z.input<typeof sourceSettings>, 'url'>;
  notes: Note[];
}

function keyOf(profile: Profile): { key?: string[]; notes: Note[] } {
  if (profile.table.key.length > 0) return { notes: [] };
  const id =
    profile.columns.find(({ name }) => compact(name) === 'id') ??
    columnsFor(profile, 'originalId', 'messageId')[0];
  const lacks = `${profile.qualified} has no primary key, so its rows cannot be changed`;
  if (id)
    return { key: [id.name], notes: [assume(`${lacks}. ${id.quoted} is taken to identify a row.`, 'key')] };
  return {
    notes: [leaveOpen([], `${lacks}. To list them, name the columns that identify a row in key.`, 'key')],
  };
}

/** The dead-letter table's mapped columns that differ from the outbox's. It inherits the rest. */
function ownColumns(own: Columns, inherited: Columns): Columns | undefined {
  const same = new Map(Object.entries(inherited).map(([name, mapped]) => [name, JSON.stringify(mapped)]));
  const differing = Object.entries(own).filter(([name, mapped]) => same.get(name) !== JSON.stringify(mapped));
  return differing.length > 0 ? Object.fromEntries(differing) : undefined;
}

function deadLetterState(
  profile: Profile,
  main: InferredColumns,
): InferredColumns & { dead: { table: string } } {
  const own = inferColumns(profile, ['deadAt', 'failedAt']);
  const { key, notes } = keyOf(profile);
  const dead = { table: profile.qualified, key, columns: ownColumns(own.columns, main.columns) };
  const assumed = assume(`Every row of ${profile.qualified} is taken to be a dead message of this outbox.`);
  return { ...own, dead, notes: [assumed, ...notes] };
}

function noDeadStateNote(profile: Profile): Note {
  const [attempts] = columnsFor(profile, 'attempts');
  const advice = attempts
    ? `If the relay gives up at a limit that the application keeps, fill in states.dead as the pending predicate AND ${attempts.quoted} >= LIMIT, and add AND ${attempts.quoted} < LIMIT to states.pending.`
    : 'If the relay ever gives up on a row, fill in the predicate for such rows in states.dead.';
  return leaveOpen(['dead'], `Nothing here marks a row as dead, so the dead count is unknown. ${advice}`);
}

async function inferStates(
  transaction: Transaction,
  profile: Profile,
  hasDeadLetters: boolean,
): Promise<InferredStates & Pick<InferredSource['settings'], 'relay'>> {
  const status = statusColumnOf(profile);
  if (status)
    return statesFromStatus(
      profile,
      status,
      await readStatusValues(transaction, profile, status),
      hasDeadLetters,
    );
  const { deletesOnSuccess, ...marked } = statesFromMarkers(profile, hasDeadLetters);
  if (!deletesOnSuccess) return marked;
  if (!profile.published || marked.states.pending !== 'true')
    return { ...marked, relay: { deletesOnSuccess } };
  const text =
    'Nothing marks a row as sent and a publication carries its inserts, so the relay is taken to read the WAL. If it polls and deletes instead, remove relay and set states.pending to true.';
  return { states: {}, relay: { reads: 'wal' }, notes: [assume(text, 'relay')] };
}

/** Infers the mapping of an outbox that has no preset. Each guess gets a note. */
export async function inferSource(
  transaction: Transaction,
  shape: Shape,
  deadLetters?: Shape,
): Promise<InferredSource> {
  const profile = await readProfile(transaction, shape);
  const { key, notes } = keyOf(profile);
  const mapped = inferColumns(profile, ['sentAt']);
  const inferred = await inferStates(transaction, profile, deadLetters !== undefined);
  // A status that means dead takes precedence over a table that is only named like a dead-letter table.
  const readable = deadLetters && deadLetters.grants.length === 0 && !inferred.states.dead;
  const moved = readable ? deadLetterState(await readProfile(transaction, deadLetters), mapped) : undefined;
  const states = { ...inferred.states, dead: moved?.dead ?? inferred.states.dead };
  notes.push(...mapped.notes, ...inferred.notes, ...(moved?.notes ?? []));

  if (deadLetters && !moved) {
    const next = inferred.states.dead
      ? 'They are not counted.'
      : `To count them, run ${deadLetters.grants.join(' ')} and then init again.`;
    notes.push(
      leaveOpen(
        states.dead ? [] : ['dead'],
        `${deadLetters.qualified} seems to hold dead messages of this outbox. ${next}`,
      ),
    );
  } else if (!states.dead && states.pending) notes.push(noDeadStateNote(profile));

  const softDeleted = markerFor(profile, undefined, 'deletedAt');
  const where = softDeleted && states.sent !== softDeleted.set ? softDeleted.unset : undefined;
  if (where)
    notes.push(
      assume(
        `The relay is taken to pass over soft-deleted rows, so only rows where ${where} count.`,
        'where',
      ),
    );
  const zoneless = [...new Set([...mapped.zoneless, ...(moved?.zoneless ?? [])])];
  if (zoneless.length > 0)
    notes.push(
      assume(
        `The times in ${listOf(zoneless)} have no zone, and are taken to be UTC. If the application writes local time, name its zone in timezone.`,
        'timezone',
      ),
    );
  if (profile.published && inferred.relay?.reads !== 'wal')
    notes.push(
      assume(
        "A publication carries this table's inserts, but the relay is taken to poll it. If it reads the WAL, set relay.reads to wal: an UPDATE would deliver nothing.",
        'relay',
      ),
    );

  const settings = {
    table: profile.qualified,
    where,
    key,
    timezone: zoneless.length > 0 ? 'UTC' : undefined,
    columns: mapped.columns,
    states: Object.values(states).some(Boolean) ? states : undefined,
    relay: inferred.relay,
  };
  // The round trip through JSON drops undefined values, which a config file cannot hold.
  return { settings: JSON.parse(JSON.stringify(settings)) as typeof settings, notes };
}
