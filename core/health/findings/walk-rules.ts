// The findings of the walk through the table.
import { second } from '@/contract/duration';
import { sourcePath } from '@/contract/health';
import { type MappedState, stateLabels } from '@/contract/states';
import { countOf } from '@/contract/wording';
import { answered } from '@/core/health/sampler/state';
import { maskerFor } from '@/core/masking/masker';
import { earliestRealTime } from '@/outbox/health-answers';
import type { Stretch } from '@/outbox/row-patterns';
import { type Facts, type Rule, span } from './facts';

type Group = Stretch['inNoState'][number];

/** In doubt a row is dead: that keeps it in sight, and hands it to nobody. */
function guessState(
  { settings: { states, relay }, changes }: Facts,
  { status, isFinished }: Group,
): MappedState {
  const meaning = status === null ? undefined : changes.meaningOf(status);
  if (meaning === 'sent' || meaning === 'discarded') return meaning;
  // Rows with a status that a state names have fallen out of it by another condition, such as a limit on attempts.
  const isNamed = Object.values(states).some(
    (rows) => typeof rows === 'string' && rows.includes(`'${status}'`),
  );
  if (!isNamed && (meaning === 'pending' || meaning === 'retrying')) return 'pending';
  if (!isNamed && (meaning === 'inFlight' || meaning === 'started')) return 'inFlight';
  if (meaning) return 'dead';
  const sentRowsHaveNoState = states.sent === undefined && !relay.deletesOnSuccess;
  return sentRowsHaveNoState && isFinished !== false ? 'sent' : 'dead';
}

export const inNoState: Rule = (facts) => {
  const { state, settings, name } = facts;
  const { inNoState: groups = [], isWhole } = answered(state, 'walk')?.answer ?? {};
  if (groups.length === 0) return undefined;
  const column = state.columns.status;
  const shown = (status: string | null): string | null => maskerFor(settings).column(column ?? '', status);
  const guessed = groups.map((group) => ({ ...group, state: guessState(facts, group) }));
  const yaml = groups.every(({ status }) => shown(status) === status)
    ? facts.changes.giveStates(column, guessed)
    : undefined;
  const count = countOf(
    groups.reduce((sum, group) => sum + group.count, 0),
    'row is',
    'rows are',
  );
  const oldestMs = Math.max(...groups.map(({ oldestSeconds }) => oldestSeconds ?? 0)) * second;
  return {
    code: 'no-state',
    severity: guessed.every((group) => group.state === 'sent' || group.state === 'discarded')
      ? 'notice'
      : 'warning',
    message: `${isWhole ? '' : 'At least '}${count} in no state, so no figure counts such rows.${oldestMs > 0 ? ` The oldest is ${span(oldestMs)} old.` : ''}`,
    evidence: guessed.map(({ status, count, exampleId, state }) => {
      const kind =
        column === null ? '' : status === null ? ' with no status' : ` with the status \`${shown(status)}\``;
      const example = exampleId === null ? '' : `, such as row ${exampleId},`;
      return `${countOf(count, 'row')}${kind}${example} may be ${stateLabels[state]}.`;
    }),
    yaml,
    nextStep: `Find out whether the relay will ever take them, and give them a state.${yaml ? ' The change shown is a guess: check it first.' : ''}`,
    link: { label: 'Open the doctor', path: sourcePath(name, '/doctor') },
  };
};

export const timesFrom1970: Rule = (facts) => {
  const { state, settings, headline, figures, name, at } = facts;
  const { misdated, lastMisdated } = state.walk;
  const stretch = answered(state, 'walk')?.answer;
  // The walk covers the main table alone. These ages also come from the states' own tables.
  const ages = [
    headline.oldestAgeSeconds.value,
    figures.oldestDeadSeconds.value,
    answered(state, 'storage')?.answer.oldestSentSeconds,
  ];
  const hasOwnTables = Object.values(settings.states).some((rows) => typeof rows === 'object');
  const isAncient =
    (hasOwnTables || !stretch?.isWhole) &&
    ages.some((seconds) => at - (seconds ?? 0) * second < Date.parse(earliestRealTime));
  const count = stretch ? Math.max(misdated.count, lastMisdated?.count ?? 0, stretch.misdated) : 0;
  if (count === 0 && !isAncient) return undefined;
  const id = stretch?.misdatedId ?? misdated.id ?? lastMisdated?.id;
  const rows = countOf(Math.max(count, 1), 'row has', 'rows have');
  return {
    code: 'times-from-1970',
    severity: 'warning',
    message: `${stretch?.isWhole && !isAncient ? '' : 'At least '}${rows} a time from the 1970s or before, so ages are wrong.`,
    evidence: [
      `Such a time was never set, or is an epoch in the wrong unit.${id ? ` Row ${id} has one.` : ''}`,
      'A purge by age takes these rows however new they are, and so does a retention policy.',
    ],
    nextStep:
      'Check the unit of `columns.createdAt` and `columns.finishedAt`. If the application leaves one unset, map another column. Until then, purge nothing by age.',
    link: { label: 'Open the doctor', path: sourcePath(name, '/doctor') },
  };
};
