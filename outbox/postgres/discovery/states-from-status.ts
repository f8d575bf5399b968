import { literalOf, valueOf } from './conditions';
import { assume, both, type InferredStates, leaveOpen, listOf, type Note } from './inference';
import { outOfAttemptsMarker, markerFor } from './markers';
import { mostStatusValues, type Profile, type ProfiledColumn } from './profile';
import { type Meaning, meaningOf } from './status-meaning';
import { columnsFor } from './vocabulary';

const isCode = (value: string): boolean => /^-?\d+$/.test(value);

function declaredValues(column: ProfiledColumn): string[] {
  const indexed = column.indexed.filter((literal) => literal !== 'NULL').map(valueOf);
  return [column.defaultValue, ...column.allowed, ...indexed].filter((value) => value !== undefined);
}

/** The status column, found by its name or else by having a few values that mostly look like states. */
export function statusColumnOf(profile: Profile): ProfiledColumn | undefined {
  const others = columnsFor(
    profile,
    'eventType',
    'type',
    'destination',
    'error',
    'payload',
    'aggregateType',
    'sentFlag',
  );
  const rest = profile.columns.filter(
    (column) => (column.kind === 'text' || column.kind === 'enum') && !others.includes(column),
  );
  const readsAsStates = (column: ProfiledColumn): boolean => {
    const values = new Set([...declaredValues(column), ...column.sample.filter((value) => value !== null)]);
    const meanings = [...values].map(meaningOf).filter((meaning) => meaning !== undefined);
    return values.size <= 12 && meanings.length > values.size / 2 && meanings.includes('pending');
  };
  const isPolled = (column: ProfiledColumn): boolean =>
    column.indexed.some((literal) => valueOf(literal) === column.defaultValue);
  const isMarked = markerFor(profile, 'sentFlag', 'sentAt') !== undefined;
  return (
    columnsFor(profile, 'status')[0] ??
    (isMarked ? undefined : (rest.find(readsAsStates) ?? rest.find(isPolled)))
  );
}

/** A comment such as "0 = pending, 1 = sent" is the one place where the database names integer codes. */
function legendOf({ comment }: ProfiledColumn): Map<string, string> {
  const entries = [
    ...(comment ?? '').matchAll(
      /(?<![\w-])(-?\d+|[A-Z])\s*[=:-]\s*(\p{L}[\p{L}_ ]*?)(?=\s*(?:[^\p{L}_ ]|$|\b[A-Z]\s*[=:-]))/gu,
    ),
  ];
  return new Map(entries.length > 1 ? entries.map(([, code = '', label = '']) => [code, label]) : []);
}

function explainValues(
  column: ProfiledColumn,
  values: string[],
): { meanings: Map<string, Meaning>; notes: Note[] } {
  const legend = legendOf(column);
  const meanings = new Map<string, Meaning>();
  const notes: Note[] = [];
  for (const value of new Set([...values, ...legend.keys()])) {
    const meaning = meaningOf(legend.get(value) ?? value);
    if (meaning) meanings.set(value, meaning);
  }
  if (legend.size > 0)
    notes.push(assume(`The codes of ${column.quoted} are read from the column's comment.`));
  const hasPending = [...meanings.values()].includes('pending');
  for (const [value, meaning] of meanings) {
    if (meaning !== 'started') continue;
    meanings.set(value, hasPending ? 'inFlight' : 'pending');
    if (!hasPending)
      notes.push(assume(`${literalOf(value)} is taken to mean pending, since no other value does.`));
  }
  const [indexed, ...moreIndexed] = new Set(
    column.indexed.filter((literal) => literal !== 'NULL').map(valueOf),
  );
  const initial = column.defaultValue ?? (moreIndexed.length === 0 ? indexed : undefined);
  if (
    ![...meanings.values()].includes('pending') &&
    initial !== undefined &&
    !isCode(initial) &&
    !meanings.has(initial)
  ) {
    meanings.set(initial, 'pending');
    const why = initial === column.defaultValue ? 'new rows start with it' : 'a partial index singles it out';
    notes.push(assume(`${literalOf(initial)} is taken to mean pending, because ${why}.`));
  }
  return { meanings, notes };
}

function unreadable(column: ProfiledColumn, values: string[]): InferredStates {
  const codes = column.kind === 'integer';
  const shown =
    values.length > mostStatusValues ? [] : values.map((value) => (codes ? value : literalOf(value)));
  const seen = shown.length > 0 ? ` (${shown.join(', ')})` : '';
  const problem = codes
    ? `${column.quoted} holds integer codes${seen}, and only the application knows what they mean.`
    : `${column.quoted} has no values${seen} whose meaning is plain.`;
  const predicate = `${column.quoted} = ${codes ? 'CODE' : "'VALUE'"}`;
  const text = `${problem} Under states, fill in pending, dead and sent, each as ${predicate}.`;
  return { states: {}, notes: [leaveOpen(['pending', 'dead', 'sent'], text)] };
}

/** The states of a table with a status column, which was `seen` to hold these values. */
export function statesFromStatus(
  profile: Profile,
  column: ProfiledColumn,
  seen: string[],
  hasDeadLetters: boolean,
): InferredStates {
  const values = [...new Set([...declaredValues(column), ...seen])];
  const { meanings, notes } = explainValues(column, values);
  if (meanings.size === 0 || values.length > mostStatusValues) return unreadable(column, values);

  const literal = (value: string): string => (column.kind === 'integer' ? value : literalOf(value));
  const meaning = (...wanted: Meaning[]): string[] =>
    wanted.flatMap((one) =>
      [...meanings].filter(([, found]) => found === one).map(([value]) => literal(value)),
    );
  const isOneOf = (literals: string[]): string | undefined =>
    literals.length > 1
      ? `${column.quoted} IN (${literals.join(', ')})`
      : literals[0] && `${column.quoted} = ${literals[0]}`;

  const deadMarker =
    meaning('dead').length > 0 || hasDeadLetters ? undefined : markerFor(profile, 'deadFlag', 'deadAt');
  const givenUp =
    meaning('dead').length > 0 || hasDeadLetters ? undefined : (deadMarker ?? outOfAttemptsMarker(profile));
  // If another value means "retry", then "failed" is final, even in a table with a limit of attempts.
  const failedIsDead =
    meaning('dead').length === 0 && !hasDeadLetters && (!givenUp || meaning('retrying').length > 0);
  const failed = listOf(meaning('failed'));
  if (failed && failedIsDead)
    notes.push(
      assume(
        `${failed} is taken to mean dead, since no other value does. If the relay tries such rows again, it belongs under pending.`,
      ),
    );
  if (failed && !failedIsDead) {
    const beside = hasDeadLetters
      ? 'dead rows have a table of their own'
      : givenUp
        ? `a row is dead only where ${givenUp.set}`
        : `${listOf(meaning('dead'))} means dead`;
    notes.push(assume(`${failed} is taken to mean retrying, and counts as backlog, because ${beside}.`));
  }
  const limit = failed && failedIsDead ? undefined : givenUp;
  if (limit && 'note' in limit) notes.push(limit.note);

  const retried = failedIsDead ? meaning('retrying') : meaning('retrying', 'failed');
  let waiting = isOneOf([...meaning('pending'), ...retried]);
  const unexplained = values.filter((value) => !meanings.has(value)).map(literal);
  if (meaning('pending').length === 0) {
    const settled = meaning(
      'inFlight',
      'dead',
      'sent',
      'discarded',
      ...(failedIsDead ? (['failed'] as const) : []),
    );
    if (column.sample.includes(null)) {
      waiting = waiting ? `(${column.quoted} IS NULL OR ${waiting})` : `${column.quoted} IS NULL`;
      notes.push(assume(`A row with no ${column.quoted} is taken to be pending, since no value means that.`));
    } else if (meaning('sent').length > 0 && unexplained.length === 0) {
      waiting = `${column.quoted} NOT IN (${settled.join(', ')})`;
      notes.push(
        assume(
          `No value of ${column.quoted} that means pending was seen, so any new value is taken to. Name the right one in states.pending; a replay needs it.`,
        ),
      );
    } else {
      waiting = undefined;
      notes.push(
        leaveOpen(
          ['pending'],
          `No value of ${column.quoted} is known to mean pending. Fill in states.pending as ${column.quoted} = 'VALUE'.`,
        ),
      );
    }
  }
  if (unexplained.length > 0) {
    const text = `Rows whose ${column.quoted} is ${unexplained.join(' or ')} are in no state and no figure, since only the application knows what that means. Add each value to the state that it belongs to.`;
    notes.push(leaveOpen([], text));
  }
  if (meaning('sent').length === 0 && column.allowed.length === 0)
    notes.push(
      leaveOpen(
        ['sent'],
        `No value of ${column.quoted} that means sent was seen. If the relay keeps sent rows, fill in states.sent as ${column.quoted} = 'VALUE'.`,
      ),
    );
  return {
    states: {
      pending: waiting && both(waiting, limit?.unset),
      inFlight: isOneOf(meaning('inFlight')),
      dead:
        limit && waiting
          ? both(waiting, limit.set)
          : isOneOf(failedIsDead ? meaning('failed') : meaning('dead')),
      sent: isOneOf(meaning('sent')),
      discarded: isOneOf(meaning('discarded')),
    },
    notes,
  };
}
