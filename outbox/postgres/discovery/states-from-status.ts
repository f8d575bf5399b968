import { type Claim, leaseOf, lockOf } from './claims';
import { explainValues } from './explain-values';
import { ask, assume, both, type InferredStates, leaveOpen, listOf, type Note } from './inference';
import { type DeadMarker, markerFor, neverDueMarker, outOfAttemptsMarker } from './markers';
import { mostStatusValues, type Profile, type ProfiledColumn } from './profile';
import { evidentLimitMarker, noNextTryMarker } from './retry-limit';
import { isSetIn, rowsWith, whyNotRetried, whyRetried } from './row-evidence';
import { declaredValues, statusIsOneOf, statusLiteral } from './status-column';
import type { Meaning } from './status-meaning';
import { columnsFor } from './vocabulary';

/** A status column, with its values by what they mean. */
interface Status {
  column: ProfiledColumn;
  meaning(...wanted: Meaning[]): string[];
  /** The values as SQL writes them, for a sentence. */
  listed(values: string[]): string;
}

function unreadable(column: ProfiledColumn, values: string[]): InferredStates {
  const codes = column.kind === 'integer';
  // Words that mean nothing known may be data in a column that is only named like a status.
  const printable = values.every(
    (value) => codes || value.length <= 1 || declaredValues(column).includes(value),
  );
  const shown =
    printable && values.length <= mostStatusValues ? values.map((value) => statusLiteral(column, value)) : [];
  const seen = shown.length > 0 ? ` (${shown.join(', ')})` : '';
  const problem = codes
    ? `${column.quoted} holds integer codes${seen}, and only the application knows what they mean.`
    : `${column.quoted} has no values${seen} whose meaning is plain.`;
  const predicate = `${column.quoted} = ${codes ? 'CODE' : "'VALUE'"}`;
  const text = `${problem} Under states, fill in pending, dead and sent, each as ${predicate}.`;
  return {
    states: {},
    notes: [
      ask(
        leaveOpen(['pending', 'dead', 'sent'], text),
        `What do the values of ${column.quoted} mean?`,
        'backlog',
        'dead',
      ),
    ],
  };
}

export function noSentValueNote({ quoted }: ProfiledColumn): Note {
  return leaveOpen(
    ['sent'],
    `No value of ${quoted} that means sent was seen. If the relay keeps sent rows, fill in states.sent as ${quoted} = 'VALUE'.`,
  );
}

export function noDeadValueNote({ quoted }: ProfiledColumn, consequence: string): Note {
  return ask(
    assume(`No value of ${quoted} that means dead was seen. ${consequence}`),
    `Which value of ${quoted} does a row get when the relay gives it up?`,
    'dead',
  );
}

/** Whether `failed` means dead or retrying, and what else marks a row as dead. */
function readFailures(
  profile: Profile,
  { column, meaning, listed }: Status,
  hasDeadLetters: boolean,
): { dead: string[]; retried: string[]; limit?: DeadMarker; notes: Note[] } {
  const [failed, dead] = [meaning('failed'), meaning('dead')];
  const deadIsKnown = dead.length > 0 || hasDeadLetters;
  const limit: DeadMarker | undefined = deadIsKnown
    ? undefined
    : (markerFor(profile, 'deadFlag', 'deadAt') ?? outOfAttemptsMarker(profile));
  const limitNotes = limit?.note ? [limit.note] : [];
  const rowsMeaning = (...wanted: Meaning[]): number[] =>
    meaning(...wanted).flatMap((value) => rowsWith(column, value));
  const [first] = failed;
  if (first === undefined) {
    const mark = deadIsKnown
      ? undefined
      : (limit ??
        neverDueMarker(columnsFor(profile, 'dueAt')[0]) ??
        evidentLimitMarker(profile, rowsMeaning('pending', 'retrying')));
    const notes = mark?.note ? [mark.note] : [];
    if (limit && column.allowed.length === 0)
      notes.push(
        noDeadValueNote(column, 'If the relay has one, add it to states.dead, or its rows are in no state.'),
      );
    return { dead, retried: [], limit: mark, notes };
  }
  const guess = (text: string): Note =>
    ask(
      assume(`${listed(failed)} ${failed.length > 1 ? 'are' : 'is'} taken to mean ${text}`),
      `Does the relay try rows that are ${listed(failed)} again?`,
      'backlog',
      'dead',
    );
  const otherwise = 'If the relay tries such rows again, they belong under pending.';

  const [failedRows, waitingRows] = [rowsMeaning('failed'), rowsMeaning('pending', 'retrying')];
  const retriedBecause =
    !deadIsKnown && !limit && failed.length === 1 && whyRetried(profile, failedRows, waitingRows);
  if (retriedBecause) {
    const mark = noNextTryMarker(profile, failedRows, waitingRows) ?? evidentLimitMarker(profile, failedRows);
    const note = guess(`retrying, and counts as backlog, because ${retriedBecause}.`);
    return { dead, retried: failed, limit: mark, notes: mark ? [note, mark.note] : [note] };
  }
  // If another value means "retry", then "failed" is final, even in a table with a limit of attempts.
  if (!deadIsKnown && (!limit || meaning('retrying').length > 0))
    return { dead: failed, retried: [], notes: [guess(`dead, since no other value does. ${otherwise}`)] };
  const stranded = dead.length > 0 && whyNotRetried(profile, column, first, { dead, sent: meaning('sent') });
  if (stranded)
    return {
      dead: [...dead, ...failed],
      retried: [],
      notes: [guess(`dead too, because ${stranded}. ${otherwise}`)],
    };
  const beside = hasDeadLetters
    ? 'dead rows have a table of their own'
    : limit
      ? `a row is dead only where ${limit.set}`
      : `${listed(dead)} means dead`;
  return {
    dead,
    retried: failed,
    limit,
    notes: [guess(`retrying, and counts as backlog, because ${beside}.`), ...limitNotes],
  };
}

/** The rows that wait, in a table where no value means pending. */
function waitingWithoutValue(
  { column, meaning }: Status,
  retrying: string | undefined,
  settled: string[],
  isExplained: boolean,
): { waiting?: string; note: Note } {
  const question = `Which value of ${column.quoted} does a new row have?`;
  if (column.sample.includes(null)) {
    const note = assume(`A row with no ${column.quoted} is taken to be pending, since no value means that.`);
    const waiting = retrying ? `(${column.quoted} IS NULL OR ${retrying})` : `${column.quoted} IS NULL`;
    return { waiting, note: ask(note, question, 'backlog') };
  }
  if (meaning('sent').length > 0 && isExplained) {
    const note = assume(
      `No value of ${column.quoted} that means pending was seen, so any new value is taken to. Name the right one in states.pending; a replay needs it.`,
    );
    const waiting = `${column.quoted} NOT IN (${settled.map((value) => statusLiteral(column, value)).join(', ')})`;
    return { waiting, note: ask(note, question, 'backlog') };
  }
  const text = `No value of ${column.quoted} is known to mean pending. Fill in states.pending as ${column.quoted} = 'VALUE'.`;
  return { note: ask(leaveOpen(['pending'], text), question, 'backlog') };
}

/** How rows are claimed where no value says so. A lock that stays on sent rows may stay on failed ones too, so it shows nothing. */
function claimBeside(profile: Profile, { column, meaning }: Status): Claim | undefined {
  if (meaning('inFlight').length > 0) return undefined;
  const lock = lockOf(profile);
  const sentRows = meaning('sent').flatMap((value) => rowsWith(column, value));
  return leaseOf(profile) ?? (lock && !sentRows.some((row) => isSetIn(lock.column, row)) ? lock : undefined);
}

/** The states of a table whose status column has these values. */
export function statesFromStatus(
  profile: Profile,
  column: ProfiledColumn,
  values: string[],
  hasDeadLetters: boolean,
): InferredStates {
  const { meanings, notes } = explainValues(profile, column, values);
  if (meanings.size === 0 || values.length > mostStatusValues) return unreadable(column, values);
  const status: Status = {
    column,
    meaning: (...wanted) =>
      wanted.flatMap((one) => [...meanings.keys()].filter((value) => meanings.get(value) === one)),
    listed: (some) => listOf(some.map((value) => statusLiteral(column, value))),
  };
  const { meaning } = status;
  const isOneOf = (some: string[]): string | undefined => statusIsOneOf(column, some);
  const { dead, retried, limit, notes: failureNotes } = readFailures(profile, status, hasDeadLetters);
  notes.push(...failureNotes);

  let waiting = isOneOf([...meaning('pending', 'retrying'), ...retried]);
  const unexplained = values.filter((value) => !meanings.has(value));
  if (meaning('pending').length === 0) {
    const settled = [...meaning('inFlight'), ...dead, ...meaning('sent', 'discarded')];
    const guessed = waitingWithoutValue(status, waiting, settled, unexplained.length === 0);
    waiting = guessed.waiting;
    notes.push(guessed.note);
  }
  if (unexplained.length > 0) {
    const literals = unexplained.map((value) => statusLiteral(column, value)).join(' or ');
    const text = `Rows whose ${column.quoted} is ${literals} are in no state and no figure, since only the application knows what that means. Add each value to the state that it belongs to.`;
    notes.push(ask(leaveOpen([], text), `What does ${literals} mean?`, 'backlog', 'dead'));
  }
  if (meaning('sent').length === 0 && column.allowed.length === 0) notes.push(noSentValueNote(column));
  const claim = waiting ? claimBeside(profile, status) : undefined;
  if (claim?.note) notes.push(claim.note);
  return {
    states: {
      pending: waiting && both(waiting, limit?.unset, claim?.unset),
      inFlight: claim ? both(waiting, limit?.unset, claim.set) : isOneOf(meaning('inFlight')),
      dead: limit && waiting ? both(waiting, limit.set) : isOneOf(dead),
      sent: isOneOf(meaning('sent')),
      discarded: isOneOf(meaning('discarded')),
    },
    notes,
  };
}
