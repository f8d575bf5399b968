import { ask, assume, listOf, type Note } from '@/outbox/postgres/discovery/inference';
import { columnsFor } from '@/outbox/postgres/discovery/vocabulary';
import { sqlOf } from './formulas';
import type { PickedRows } from './picked-rows';
import { type Condition, isAbsence } from './roles';
import type { SettledCondition } from './settle-conditions';

/** The conditions that say nothing known about delivery, and that keep the relay from a row all the same. */
export function otherConditionsOf(conditions: SettledCondition[]): string[] {
  return conditions
    .filter(({ role, formula }) => role === 'other' && formula !== true)
    .map(({ formula }) => `\`${sqlOf(formula)}\``);
}

export function noteOnSplicedSql(written: string): Note {
  const text = `\`${written}\` in the relay's query stands for SQL that the code adds, and is left out. If it keeps rows from the relay, write it out and run init again.`;
  return ask(assume(text), `Which rows does \`${written}\` keep from the relay?`, 'backlog', 'dead');
}

/** A wait from a time whose name does not show a next try or a failure may be the length of a claim. */
function notesOnWaits(conditions: SettledCondition[]): Note[] {
  return conditions.flatMap(({ role, wait }) => {
    if (role !== 'due' || !wait || wait.endsAtColumn) return [];
    const { quoted } = wait.column;
    if (columnsFor({ columns: [wait.column] }, 'dueAt', 'triedAt', 'failedAt').length > 0) return [];
    const text = `The wait after ${quoted} is taken for a backoff, so a row in it counts as pending. If the relay has claimed such a row, it belongs under inFlight.`;
    return [ask(assume(text), `Does the relay claim a row by setting ${quoted}?`)];
  });
}

/** What the mapping takes for granted about a query as a whole. */
export function notesOnQuery(
  { order, orderGuards }: PickedRows,
  conditions: SettledCondition[],
  { where, guessed }: { where?: string; guessed?: Condition },
): Note[] {
  const others = listOf(otherConditionsOf(conditions));
  const claims = conditions.filter(({ role }) => role === 'unclaimed');
  const unsent = guessed ?? conditions.find(({ role, atom }) => role === 'unsent' && isAbsence(atom));
  const unsentText = unsent && `\`${sqlOf(unsent.atom)}\``;
  const notes = [
    where &&
      ask(
        assume(
          `Only rows where ${where} count. The others are taken to be another relay's; if there is none, they are never sent.`,
        ),
        `Does something else take the rows that ${where} leaves out?`,
        'backlog',
        'dead',
      ),
    others &&
      ask(
        assume(
          `An unsent row that does not meet ${others} is taken to be dead, because the relay's query does not pick it.`,
        ),
        `Can a row come to meet ${others} later?`,
        'backlog',
        'dead',
      ),
    unsentText &&
      ask(
        assume(`A row that does not meet ${unsentText} is taken to be sent.`),
        `Has every row that does not meet ${unsentText} been sent?`,
        'dead',
      ),
    claims.length > 0 &&
      !claims.some(({ wait }) => wait) &&
      assume(
        "A claim never lapses in the relay's query, so a row that a crashed relay had claimed stays in flight until it is released.",
      ),
    order.some((item) => 'SortBy' in item && item.SortBy.sortby_dir === 'SORTBY_DESC') &&
      assume(
        `The relay takes rows in the order ${order.map(sqlOf).join(', ')}, so newer rows can go before older ones.`,
      ),
    orderGuards.length > 0 &&
      assume(
        "The relay's query holds a row back because of other rows of the outbox. Such a row is taken to be waiting its turn, and counts as pending.",
      ),
  ];
  return [
    ...conditions.flatMap((condition) => condition.notes),
    ...notesOnWaits(conditions),
    ...notes.filter((note) => typeof note === 'object'),
  ];
}
