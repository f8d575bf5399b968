import type { Columns } from '@/contract/config/mapping';
import { type Time, timesFor, unnamedCreationTime } from './infer-times';
import { ask, assume, leaveOpen, type Note } from './inference';
import type { Profile, ProfiledColumn } from './profile';
import { columnsFor, compact, hasColumnFor, type PurposeName } from './vocabulary';

export interface InferredColumns {
  columns: Columns;
  /** The names of the mapped times that have no zone. */
  zoneless: string[];
  notes: Note[];
}

function unnamedPayload(profile: Profile): ProfiledColumn | undefined {
  const explained = columnsFor(profile, 'headers', 'error');
  const candidates = profile.columns.filter((column) => !explained.includes(column));
  return (
    candidates.find(({ kind }) => kind === 'json' || kind === 'binary') ??
    candidates.find(
      ({ kind, sample }) => kind === 'text' && sample.some((text) => /^\s*[{[<]/.test(text ?? '')),
    )
  );
}

/** A column named like a message id, or else a primary key that is not an integer. */
function messageIdOf(profile: Profile): ProfiledColumn | undefined {
  const [key, ...more] = profile.table.key;
  const keyColumn = profile.columns.find(({ name }) => name === key?.name && more.length === 0);
  return columnsFor(profile, 'messageId')[0] ?? (keyColumn?.kind === 'integer' ? undefined : keyColumn);
}

/** A broker's subject is a type. An email's is free text, which breakdowns and alerts would spread. */
function typeColumnOf(profile: Profile, payload: ProfiledColumn | undefined): ProfiledColumn | undefined {
  const holdsEmails = hasColumnFor(profile, 'recipient');
  return columnsFor(profile, 'eventType', 'type', 'destination').find(
    (column) => column !== payload && !(holdsEmails && compact(column.name).endsWith('subject')),
  );
}

/** Within an aggregate, rows go out in the order of their sequence column, or of a serial key. */
function sequenceOf(profile: Profile): ProfiledColumn | undefined {
  const serial = profile.columns.find(
    ({ name, kind, hasDefault }) =>
      kind === 'integer' && hasDefault && profile.table.key.some((key) => key.name === name),
  );
  return columnsFor(profile, 'sequence')[0] ?? serial;
}

/** Prefers a column such as `original_created_at`: in a dead-letter table, `created_at` is then when the row died. */
function creationTimeOf(profile: Profile): Time | undefined {
  const original = profile.columns.filter(({ name }) => /^original/.test(compact(name)));
  const renamed = original.map((column) => ({ ...column, name: column.name.replace(/^original/i, '') }));
  const named = [
    ...timesFor({ ...profile, columns: renamed }, 'createdAt'),
    ...timesFor(profile, 'createdAt'),
  ];
  // A time that some rows lack, such as `enqueued_at`, is more likely that of a later step.
  return (
    named.find(({ column }) => !column.sample.includes(null)) ??
    named.find(
      ({ column }) =>
        !columnsFor(profile, 'handedOnAt').includes(column) && column.sample.some((text) => text !== null),
    )
  );
}

/** `finishedBy` lists the kinds of column that may be `finishedAt` in this table. */
export function inferColumns(profile: Profile, finishedBy: PurposeName[]): InferredColumns {
  const first = (...purposes: PurposeName[]): ProfiledColumn | undefined =>
    columnsFor(profile, ...purposes)[0];
  const notes: Note[] = [];
  const namedCreation = creationTimeOf(profile);
  const createdAt = namedCreation ?? unnamedCreationTime(profile);
  if (createdAt && !namedCreation)
    notes.push(
      ask(
        assume(
          `${createdAt.column.quoted} is taken for the time when a row was created, from its type alone.`,
        ),
        `Is ${createdAt.column.quoted} the time when a row was created?`,
        'ages',
      ),
    );
  if (!createdAt)
    notes.push(
      leaveOpen(
        ['createdAt'],
        'No column looks like a creation time, so ages are unknown. If one is, name it in columns.createdAt.',
      ),
    );
  const times = Object.entries({
    createdAt,
    dueAt: timesFor(profile, 'dueAt')[0],
    finishedAt: timesFor(profile, ...finishedBy)[0],
    leaseUntil: timesFor(profile, 'leaseUntil')[0],
  }).flatMap(([name, time]) => (time ? [{ name, ...time }] : []));
  for (const { column, mapped, unitIsAssumed } of times) {
    if (!unitIsAssumed || typeof mapped !== 'object') continue;
    const unit = mapped.epoch === 's' ? 'seconds' : 'milliseconds';
    notes.push(
      ask(
        assume(`${column.quoted} is taken to count ${unit} since 1970: it has no values yet to tell by.`),
        `Does ${column.quoted} count ${unit}?`,
        'ages',
      ),
    );
  }

  const payload = first('payload') ?? unnamedPayload(profile);
  const aggregate = first('aggregate');
  const named = {
    messageId: messageIdOf(profile),
    type: typeColumnOf(profile, payload),
    aggregate,
    aggregateType: aggregate && first('aggregateType'),
    sequence: aggregate && sequenceOf(profile),
    schemaVersion: first('schemaVersion'),
    correlationId: first('correlationId'),
    attempts: first('attempts'),
    error: first('error'),
    payload,
    headers: first('headers'),
  };
  return {
    columns: Object.fromEntries([
      ...times.map(({ name, mapped }) => [name, mapped]),
      ...Object.entries(named).flatMap(([name, column]) => (column ? [[name, column.quoted]] : [])),
    ]),
    zoneless: times.filter(({ zoneless }) => zoneless).map(({ column }) => column.quoted),
    notes,
  };
}
