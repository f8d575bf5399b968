import { type MappedState, stateLabels } from '@/contract/states';
import { ask, assume, leaveOpen, listOf, type Note } from '@/outbox/postgres/discovery/inference';
import type { Profile, ProfiledColumn } from '@/outbox/postgres/discovery/profile';
import { handOverColumnOf, meaningFromRows, rowsWith } from '@/outbox/postgres/discovery/row-evidence';
import { legendOf, statusLiteral } from '@/outbox/postgres/discovery/status-column';
import { type Meaning, meaningOf } from '@/outbox/postgres/discovery/status-meaning';

export interface UnpickedValues {
  /** `pending` has the values that fall due later. A value that nothing explains is absent. */
  states: Map<string, MappedState>;
  notes: Note[];
}

interface Facts {
  profile: Profile;
  column: ProfiledColumn;
  /** The value that the query gives a row as it takes it. */
  assigned?: string;
  /** The table shows delivery in another way: by a mark, or by deleting the row. */
  showsDelivery: boolean;
}

const certainStates: Partial<Record<Meaning, MappedState>> = {
  sent: 'sent',
  dead: 'dead',
  discarded: 'discarded',
  inFlight: 'inFlight',
  started: 'inFlight',
};

const isHandedOn = ({ profile, column }: Facts, value: string): boolean =>
  /^((en)?queued|submitted|pushed|handed.?(on|off|over))$/i.test(value) ||
  !!handOverColumnOf(profile, column, value);

/** The state of each status value that the relay's query does not pick. What is nothing else is dead. */
export function explainUnpickedValues(values: string[], facts: Facts): UnpickedValues {
  const { profile, column, assigned } = facts;
  const states = new Map<string, MappedState>();
  const notes: Note[] = [];
  const legend = legendOf(column);
  const literal = (value: string): string => statusLiteral(column, value);
  // What is ready and not picked is not ready to be sent, but ready for use.
  const meaningOfUnpicked = (label: string): Meaning | undefined =>
    /^(ready|available|stored)$/i.test(label) ? undefined : meaningOf(label);
  const meanings = new Map(values.map((value) => [value, meaningOfUnpicked(legend.get(value) ?? value)]));
  const remaining = (): string[] => values.filter((value) => !states.has(value));
  const hasSent = (): boolean => [...states.values()].includes('sent');
  function guess(value: string, state: MappedState, text: string, question: string): void {
    states.set(value, state);
    notes.push(
      ask(
        assume(`${literal(value)} is taken to mean ${text}.`),
        question,
        ...(state === 'dead' ? (['dead'] as const) : (['backlog', 'dead'] as const)),
      ),
    );
  }

  for (const [value, meaning] of meanings) {
    const state = meaning && certainStates[meaning];
    const shown = meaning ? undefined : meaningFromRows(profile, column, value);
    const shownState = shown && certainStates[shown.meaning];
    if (state) states.set(value, state);
    else if (value === assigned && !isHandedOn(facts, value) && shownState !== 'sent')
      states.set(value, 'inFlight');
    else if (shown && shownState)
      guess(
        value,
        shownState,
        `${stateLabels[shownState]}, because ${shown.because}`,
        `What does ${literal(value)} mean?`,
      );
    else if (shown) meanings.set(value, shown.meaning);
  }
  const handedOnState = hasSent() ? 'inFlight' : 'sent';
  for (const value of remaining()) {
    const question = `Does anything take rows that are ${literal(value)}?`;
    if (isHandedOn(facts, value))
      guess(
        value,
        handedOnState,
        `handed on to a queue, so it counts as ${stateLabels[handedOnState]}`,
        question,
      );
    else if (/^(scheduled|delayed|deferred)$/i.test(value))
      guess(
        value,
        'pending',
        "due later, so it counts as pending although the relay's query does not pick it",
        question,
      );
  }

  const nameless = remaining().filter((value) => !meanings.get(value));
  const countOf = (value: string): number => rowsWith(column, value).length;
  const total = nameless.reduce((sum, value) => sum + countOf(value), 0);
  const commonest = nameless.find((value) => countOf(value) > total / 2);
  if (commonest !== undefined && !hasSent() && !facts.showsDelivery)
    guess(
      commonest,
      'sent',
      'sent, because most of the rows that the relay no longer picks have it',
      `Does ${literal(commonest)} mean sent?`,
    );

  // Until it is known which value means sent, any of them might, and calling it dead would invite a second delivery.
  const open = hasSent() || facts.showsDelivery ? [] : remaining().filter((value) => !meanings.get(value));
  for (const value of remaining().filter((one) => !open.includes(one)))
    guess(
      value,
      'dead',
      "dead, because the relay's query never picks it",
      `Does anything else take rows that are ${literal(value)}?`,
    );
  if (open.length > 0) {
    const list = listOf(open.map(literal));
    const text = `The relay's query does not pick rows whose ${column.quoted} is ${list}, and nothing shows which of these mean sent. Add each value to the state that it belongs to.`;
    notes.push(ask(leaveOpen([], text), `Which of ${list} mean sent, and which dead?`, 'dead'));
  }
  return { states, notes };
}
