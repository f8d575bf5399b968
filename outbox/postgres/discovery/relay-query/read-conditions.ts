import type { Profile, ProfiledColumn } from '@/outbox/postgres/discovery/profile';
import { meaningOf } from '@/outbox/postgres/discovery/status-meaning';
import { comparedValuesIn, holdsFor, sidesOf } from './expressions';
import { atomsOf, conjunctsOf } from './formulas';
import type { PickedRows } from './picked-rows';
import { comparesVersions, type Condition, conditionOf, describeTested, isAbsence } from './roles';

export const tracksDelivery = ({ role }: Condition): boolean =>
  role === 'status' || role === 'unsent' || role === 'cursor';

/** By its name, by the statement setting it, by its values, or because nothing else can tell sent rows from the others. */
function statusColumnAmong(
  conditions: Condition[],
  profile: Profile,
  picked: PickedRows,
): ProfiledColumn | undefined {
  const candidates = conditions.flatMap(({ role, atom, column }) =>
    (role === 'scope' || role === 'other') && column && ['text', 'enum', 'integer'].includes(column.kind)
      ? [{ role, atom, ...describeTested(column, profile, picked) }]
      : [],
  );
  const unexplained = candidates.filter(
    ({ isFor }) =>
      !isFor('eventType', 'type', 'destination', 'aggregate', 'aggregateType', 'payload', 'tenant'),
  );
  const isTracked = conditions.some((one) => tracksDelivery(one) || comparesVersions(sidesOf(one.atom)));
  return (
    candidates.find(({ isFor }) => isFor('status')) ??
    candidates.find(({ assigned }) => assigned) ??
    unexplained.find(({ atom }) => comparedValuesIn(atom).some((value) => meaningOf(value))) ??
    unexplained.find(({ role }) => role === 'scope' && !isTracked)
  )?.column;
}

function couldMeanUnsent({ role, atom, column }: Condition): boolean {
  return (
    role === 'other' &&
    (isAbsence(atom) ||
      comparesVersions(sidesOf(atom)) ||
      column?.kind === 'boolean' ||
      ('NullTest' in atom && !!holdsFor(atom, null)))
  );
}

/** Each condition of the query with its role. `guessed` is the one that is taken to mean unsent, for want of another. */
export function readConditions(
  picked: PickedRows,
  profile: Profile,
): { conditions: Condition[]; guessed?: Condition } {
  const byForm = atomsOf(picked.condition).map((atom) => conditionOf(atom, profile, picked));
  const status = statusColumnAmong(byForm, profile, picked);
  const conditions = byForm.map((condition): Condition => {
    const { atom, column } = condition;
    if (column && column === status) return { ...condition, role: 'status' };
    // `due_at IS NULL` has the role of the `due_at <= now()` beside it.
    const waiting = 'NullTest' in atom && byForm.find((other) => other.wait && other.column === column);
    return waiting && waiting.role !== 'passing' ? { ...condition, role: waiting.role } : condition;
  });
  const guessed = conditions.some(tracksDelivery) ? undefined : conditions.find(couldMeanUnsent);
  const alternatives = conjunctsOf(picked.condition)
    .map(atomsOf)
    .find((atoms) => guessed && atoms.includes(guessed.atom));
  const isGuessed = (one: Condition): boolean =>
    (couldMeanUnsent(one) && !!alternatives?.includes(one.atom)) ||
    (!!one.column && one.column === guessed?.column);
  return {
    conditions: conditions.map((one) => (isGuessed(one) ? { ...one, role: 'unsent' } : one)),
    guessed,
  };
}
