import type { MappedState } from '@/contract/states';
import type { Delivery, Note } from '@/outbox/postgres/discovery/inference';
import type { Profile } from '@/outbox/postgres/discovery/profile';
import { noDeadValueNote, noSentValueNote } from '@/outbox/postgres/discovery/states-from-status';
import { meaningOf } from '@/outbox/postgres/discovery/status-meaning';
import { holdsFor, sidesOf } from './expressions';
import { allOf, anyOf, atomsOf, type Formula, negation, sqlOf, unlessImpossible } from './formulas';
import { type Marks, marksOf } from './marks';
import type { PickedRows } from './picked-rows';
import { comparesVersions } from './roles';
import type { SettledQuery } from './settled-query';
import { explainUnpickedValues } from './unpicked-values';
import { type Branch, hasStatus, type Status, type WaitingRows, waitingRowsOf } from './waiting-rows';

type States = Record<MappedState, Formula>;

export interface QueryFacts {
  profile: Profile;
  picked: PickedRows;
  query: SettledQuery;
  status?: Status;
  hasDeadLetters: boolean;
}

/** The states of the rows whose status the query picks, which is all rows where it tests no status. */
function statesOfPicked(
  { unsent, undiscarded, unfailed }: Marks,
  branches: Branch[],
  query: SettledQuery,
): States {
  const inAnyBranch = (test: (branch: Branch) => Formula): Formula =>
    anyOf(...branches.map((branch) => allOf(branch.rows, test(branch))));
  const open = allOf(unsent, undiscarded);
  const isMarkedSent = allOf(
    inAnyBranch(() => true),
    negation(unsent),
  );
  // A claim that lapses may be the relay's last try. One that does not may have been left on a row that was given up.
  const lapses = query.conditions.some(
    ({ role, wait, formula }) => role === 'unclaimed' && wait && formula !== false,
  );
  return {
    pending: allOf(
      open,
      inAnyBranch(({ limits, unclaimed }) => allOf(limits, unclaimed)),
    ),
    inFlight: allOf(
      open,
      inAnyBranch(({ limits, unclaimed }) => allOf(lapses || limits, query.complement(unclaimed))),
    ),
    dead: anyOf(
      allOf(
        open,
        inAnyBranch(({ limits, unclaimed }) => allOf(query.complement(limits), !lapses || unclaimed)),
      ),
      allOf(isMarkedSent, negation(unfailed)),
    ),
    sent: allOf(isMarkedSent, unfailed),
    discarded: allOf(
      inAnyBranch(() => true),
      unsent,
      negation(undiscarded),
    ),
  };
}

/** Adds the rows whose status the query does not pick. */
async function addUnpicked(
  states: States,
  status: Status,
  waiting: WaitingRows,
  facts: QueryFacts,
): Promise<Note[]> {
  const {
    profile,
    picked: { deletes },
    hasDeadLetters,
  } = facts;
  const { column, assigned } = status;
  const values = status.values.filter((value) => !waiting.values.includes(value));
  const showsDelivery = deletes || states.sent !== false;
  const { states: byValue, notes } = explainUnpickedValues(values, {
    profile,
    column,
    assigned,
    showsDelivery,
  });
  for (const state of new Set(byValue.values()))
    states[state] = anyOf(
      await hasStatus(
        status,
        values.filter((value) => byValue.get(value) === state),
      ),
      states[state],
    );

  if (column.allowed.length > 0) return notes;
  if (states.sent === false && !deletes) return [...notes, noSentValueNote(column)];
  // A limit in the query does not rule out a status for rows that reach it, unless the query picks failed rows too.
  const isDeadKnown =
    hasDeadLetters ||
    [...byValue.values()].includes('dead') ||
    (states.dead !== false && waiting.values.some((value) => meaningOf(value) === 'failed'));
  if (isDeadKnown || waiting.picksAnyValue || byValue.size < values.length) return notes;
  states.dead = anyOf(negation(await hasStatus(status, status.values)), states.dead);
  return [
    ...notes,
    noDeadValueNote(
      column,
      "Any new value is taken to, because the relay's query would not pick it. If the relay has one for rows that it is sending, move that to states.inFlight.",
    ),
  ];
}

/** `pending` for a first attempt, without the conditions on what a replay leaves alone or resets anyway. */
async function replayedRows(
  marks: Marks,
  { values, picksAnyValue }: WaitingRows,
  { query, status }: QueryFacts,
): Promise<Formula> {
  const first =
    values.find((value) => meaningOf(value) === 'pending') ??
    values.find((value) => value === status?.column.defaultValue) ??
    (picksAnyValue ? undefined : values[0]);
  const rest = query.settle(marks.rest, ({ role, atom }) => {
    if (role === 'status') return first === undefined ? undefined : holdsFor(atom, first);
    return role === 'due' || role === 'other' || role === 'scope' ? true : undefined;
  });
  return allOf(
    first === undefined || (await hasStatus(status, [first])),
    // A version is the message's own, and so is a flag that overrides it.
    atomsOf(marks.unsent).some((atom) => comparesVersions(sidesOf(atom))) || marks.unsent,
    marks.undiscarded,
    rest,
  );
}

/** Sorts every row into a state: by what the query picks, and for the rest by the reason why it does not. */
export async function statesFromQuery(facts: QueryFacts): Promise<Delivery> {
  const { profile, picked, query, status, hasDeadLetters } = facts;
  const marks = await marksOf(picked.condition, query, profile, { hasStatus: !!status, hasDeadLetters });
  const waiting = await waitingRowsOf(marks.rest, query, status);
  const states = statesOfPicked(marks, waiting.branches, query);
  states.dead = unlessImpossible(states.dead);
  const notes = status ? await addUnpicked(states, status, waiting, facts) : [];
  const mapped = Object.entries(states).filter(([, formula]) => formula !== false);
  return {
    states: Object.fromEntries(mapped.map(([state, formula]) => [state, sqlOf(formula)])),
    where: marks.where === true ? undefined : sqlOf(marks.where),
    replayed: sqlOf(await replayedRows(marks, waiting, facts)),
    notes: [...marks.notes, ...notes],
  };
}
