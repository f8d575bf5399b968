import { failureAmongSent, noteOnErrorsAmongSent } from '@/outbox/postgres/discovery/failure-among-sent';
import { assume, type Note } from '@/outbox/postgres/discovery/inference';
import { markerFor, outcomeMarker, sentMarkerOf } from '@/outbox/postgres/discovery/markers';
import type { Profile } from '@/outbox/postgres/discovery/profile';
import { softDeletionNote } from '@/outbox/postgres/discovery/states-from-markers';
import { columnNamesIn } from './expressions';
import { allOf, atomsOf, type Formula, sqlOf } from './formulas';
import type { Role } from './roles';
import { formulaOf, only, type SettledQuery } from './settled-query';

/** The query's condition, taken apart. Each part is `true` where there is nothing to test. */
export interface Marks {
  /** Which rows of the table are this relay's. */
  where: Formula;
  unsent: Formula;
  undiscarded: Formula;
  /** A row that is marked as sent did not fail. */
  unfailed: Formula;
  /** The status, the limits and the claim, not yet settled. */
  rest: Formula;
  notes: Note[];
}

const meansUnsent = (roles: Role[]): boolean => only('unsent')(roles) || roles.includes('cursor');
const isRest = (roles: Role[]): boolean =>
  !meansUnsent(roles) && !(['undiscarded', 'undeleted', 'scope'] as const).some((role) => only(role)(roles));

/** SQL that the code adds may be what keeps the relay from the rows that the table marks as dead. */
export async function hiddenDeadTestOf(
  condition: Formula,
  spliced: string[],
  profile: Profile,
): Promise<{ test: Formula; note: Note } | undefined> {
  const atoms = atomsOf(condition);
  const marker = markerFor(profile, 'deadFlag', 'deadAt');
  const isIncomplete = spliced.length > 0 || atoms.some((atom) => 'ParamRef' in atom);
  if (!marker || !isIncomplete || atoms.flatMap(columnNamesIn).includes(marker.column.name)) return undefined;
  return {
    test: await formulaOf(marker.unset, true),
    note: assume(
      `The SQL that the code adds is taken to test ${marker.column.quoted}, so rows where ${marker.set} are dead.`,
    ),
  };
}

export async function marksOf(
  condition: Formula,
  query: SettledQuery,
  profile: Profile,
  { hasStatus, hasDeadLetters }: { hasStatus: boolean; hasDeadLetters: boolean },
): Promise<Marks> {
  const tested = (test: (roles: Role[]) => boolean): Formula => query.settle(query.partsOf(condition, test));
  // A relay that clears a row's next try as it stamps it as sent need not test the stamp, so the table's marks count too.
  const sentMarker = hasStatus ? undefined : sentMarkerOf(profile, { namedOnly: true })?.marker;
  const discardedMarker = hasStatus ? undefined : markerFor(profile, 'discardedFlag', 'discardedAt');
  const [unsent, undiscarded, undeleted] = [
    tested(meansUnsent),
    tested(only('undiscarded')),
    tested(only('undeleted')),
  ];
  const deletionMeansSent = !hasStatus && !sentMarker && unsent === true && undeleted !== true;
  const outcome = profile.columns
    .filter(({ kind }) => kind === 'boolean')
    .map(outcomeMarker)
    .find(({ unset }) => unset === sqlOf(unsent));
  const mayHideDead = hasDeadLetters ? undefined : (outcome ?? sentMarker);
  const failure = mayHideDead && failureAmongSent(profile, mayHideDead, { byStatus: true });
  const failureNote = mayHideDead && (failure?.note ?? noteOnErrorsAmongSent(profile, mayHideDead));
  return {
    where: allOf(tested(only('scope')), deletionMeansSent || undeleted),
    unsent: deletionMeansSent
      ? undeleted
      : unsent === true
        ? await formulaOf(sentMarker?.unset, true)
        : unsent,
    undiscarded: undiscarded === true ? await formulaOf(discardedMarker?.unset, true) : undiscarded,
    unfailed: await formulaOf(failure?.unset, true),
    rest: query.partsOf(condition, isRest),
    notes: [
      ...(failureNote ? [failureNote] : []),
      ...(deletionMeansSent ? [softDeletionNote('mark of deletion')] : []),
    ],
  };
}
