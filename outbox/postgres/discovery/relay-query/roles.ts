import type { Profile, ProfiledColumn } from '@/outbox/postgres/discovery/profile';
import { meaningOf, meansClaimed } from '@/outbox/postgres/discovery/status-meaning';
import { columnsFor, isTimestamp, type PurposeName } from '@/outbox/postgres/discovery/vocabulary';
import { lastName, type Node, nodesIn } from '@/outbox/postgres/parser';
import {
  columnNamesIn,
  comparedValuesIn,
  functionNamesIn,
  hasSubquery,
  holdsFor,
  operandsOfArithmetic,
  parametersIn,
  readsClock,
  sidesOf,
} from './expressions';
import { alternativesOf, atomsOf, conjunctsOf } from './formulas';
import { type PickedRows, valueAssignedTo } from './picked-rows';
import { tablesIn } from './queries';
import { holdsTime, type Wait, waitOf } from './waits';

/** What one condition of the relay's query is for. */
export type Role =
  /** It says nothing lasting about a row: an advisory lock, or a short delay after the row's creation. */
  | 'passing'
  | 'status'
  /** The row has no mark of being sent, discarded or soft-deleted. */
  | 'unsent'
  | 'undiscarded'
  | 'undeleted'
  /** Nobody has claimed the row, or the claim has lapsed. */
  | 'unclaimed'
  | 'due'
  /** The relay has not given up on the row. */
  | 'limit'
  /** The row lies after a position that another table keeps, or that the application does. */
  | 'cursor'
  | 'position'
  /** The row belongs to this relay's queue, topic or tenant. */
  | 'scope'
  | 'other';

export interface Condition {
  atom: Node;
  role: Role;
  column?: ProfiledColumn;
  wait?: Wait;
}

/** What is known of the column that a condition tests. */
interface Tested {
  column: ProfiledColumn;
  isFor(...purposes: PurposeName[]): boolean;
  /** What the statement sets it to as it takes a row. */
  assigned?: Node;
  /** It is a part of the key, or of the order in which rows are taken. */
  isInOrder: boolean;
  isTime: boolean;
}

export function describeTested(column: ProfiledColumn, profile: Profile, picked: PickedRows): Tested {
  return {
    column,
    isFor: (...purposes) => columnsFor(profile, ...purposes).includes(column),
    assigned: picked.assignments.find(({ name }) => name === column.name)?.val,
    isInOrder: [
      ...profile.table.key.map(({ name }) => name),
      ...picked.order.flatMap(columnNamesIn),
    ].includes(column.name),
    isTime: holdsTime(column, profile),
  };
}

const markRoles: [Role, PurposeName[]][] = [
  ['unsent', ['sentFlag', 'sentAt', 'pendingFlag']],
  ['limit', ['deadFlag', 'deadAt', 'failedFlag', 'failedAt', 'error', 'attempts', 'maxAttempts']],
  ['undiscarded', ['discardedFlag', 'discardedAt']],
  ['undeleted', ['deletedFlag', 'deletedAt']],
  ['unclaimed', ['claim', 'claimFlag', 'leaseUntil']],
  ['due', ['dueAt']],
];

/**
 * Whether a wait stands beside a sign that the row is claimed, as a lease's end does: a status that means so, or the
 * lack of a next try on a row that was touched.
 */
function isBesideClaim(atom: Node, tested: Tested, profile: Profile, picked: PickedRows): boolean {
  const { condition } = picked;
  const named = atomsOf(condition).flatMap(comparedValuesIn);
  const branches = conjunctsOf(condition).flatMap(alternativesOf).map(conjunctsOf);
  const lacksNextTry = (one: Node): boolean =>
    'NullTest' in one &&
    !!holdsFor(one, null) &&
    columnsFor(profile, 'dueAt').some(({ name }) => columnNamesIn(one).includes(name));
  const showsClaim = (one: Node): boolean => {
    if (lacksNextTry(one)) return tested.isFor('updatedAt', 'triedAt');
    const values = comparedValuesIn(one);
    const column = profile.columns.find(({ name }) => columnNamesIn(one).includes(name));
    const assigned = column && valueAssignedTo(picked, column);
    return (
      values.length > 0 &&
      values.every((value) => (value === assigned || meansClaimed(value, named)) && holdsFor(one, value))
    );
  };
  return branches.some((branch) => branch.flatMap(atomsOf).includes(atom) && branch.some(showsClaim));
}

function roleOfWait({ isFor, assigned }: Tested): Role {
  if (isFor('leaseUntil', 'claim')) return 'unclaimed';
  if (isFor('dueAt', 'updatedAt', 'triedAt', 'failedAt')) return 'due';
  if (isFor('createdAt')) return 'passing';
  return assigned ? 'unclaimed' : 'due';
}

/** `version > synced_version`: the row waits until delivery has caught up with it. */
export function comparesVersions(sides: ReturnType<typeof sidesOf>): boolean {
  const isVersion = (side: Node): boolean =>
    columnNamesIn(side).some((name) => /version|revision/i.test(name));
  return !!sides && isVersion(sides.lesser) && isVersion(sides.greater);
}

function roleOfInequality({ lesser, greater }: { lesser: Node; greater: Node }, tested: Tested): Role {
  const { column, isFor, assigned, isInOrder, isTime } = tested;
  if (isFor('status') || comparesVersions({ lesser, greater })) return 'other';
  if (isFor('attempts', 'maxAttempts') || operandsOfArithmetic(assigned, '+')) return 'limit';
  if (columnNamesIn(lesser).length === 0) {
    if (hasSubquery(lesser)) return 'cursor';
    if (isInOrder && !readsClock(lesser)) return 'position';
  } else if (column.kind === 'transactionId' || (isInOrder && parametersIn(greater).length > 0)) {
    // An upper bound that moves on: the oldest open transaction, or the end of a page.
    return 'passing';
  }
  return column.kind === 'integer' && !isTime ? 'limit' : 'other';
}

/** "No row in another table", which that table's name explains. */
function roleOfAbsence(atom: Node): Role {
  const names = tablesIn(atom).map(({ relname = '' }) => relname);
  if (names.some((name) => /lock|lease|claim/i.test(name))) return 'unclaimed';
  const [meaning] = names.flatMap((name) => meaningOf(name) ?? []);
  return meaning === 'dead' || meaning === 'failed' ? 'limit' : meaning === 'sent' ? 'unsent' : 'other';
}

function roleOfTest(atom: Node, { column, isFor, assigned }: Tested): Role {
  // A cursor of two parts tests its first part for equality too.
  if (hasSubquery(atom)) return column.kind === 'transactionId' || isTimestamp(column) ? 'cursor' : 'other';
  const [role] = markRoles.find(([, purposes]) => isFor(...purposes)) ?? [];
  if (role) return role;
  // As a scope, a test such as `hard_fail = 0` would hide the rows that were given up.
  if (['dead', 'failed'].includes(meaningOf(column.name) ?? '')) return 'limit';
  if (column.kind === 'boolean' || 'NullTest' in atom)
    return assigned && !isFor('status') ? 'unclaimed' : 'other';
  return 'A_Expr' in atom && /^(=|<>|!?~~?\*?)$/.test(lastName(atom.A_Expr.name) ?? '') ? 'scope' : 'other';
}

/** The role that a condition has by its form and its column's name alone. */
export function conditionOf(atom: Node, profile: Profile, picked: PickedRows): Condition {
  const [first] = columnNamesIn(atom);
  const isLock = functionNamesIn(atom).some((name) => name.includes('advisory'));
  if (isLock || (first === undefined && !hasSubquery(atom))) return { atom, role: 'passing' };
  const wait = waitOf(atom, profile);
  const column = wait?.column ?? profile.columns.find(({ name }) => name === first);
  if (isAbsence(atom)) return { atom, role: roleOfAbsence(atom) };
  if (!column) return { atom, role: 'other' };
  const tested = describeTested(column, profile, picked);
  if (wait) {
    const role = isBesideClaim(atom, tested, profile, picked) ? 'unclaimed' : roleOfWait(tested);
    // A time that even a new row must have cannot be the start of a claim.
    const hasFallback = nodesIn(atom).some((node) => 'CoalesceExpr' in node);
    const holdsItsEnd = wait.holdsItsEnd || (!hasFallback && conjunctsOf(picked.condition).includes(atom));
    return { atom, column, role, wait: { ...wait, holdsItsEnd } };
  }
  const sides = sidesOf(atom);
  return { atom, column, role: sides ? roleOfInequality(sides, tested) : roleOfTest(atom, tested) };
}

/** `NOT EXISTS`, `NOT IN` or `IS NULL` over a subquery. */
export function isAbsence(atom: Node): boolean {
  return (
    hasSubquery(atom) &&
    ('BoolExpr' in atom || ('NullTest' in atom && atom.NullTest.nulltesttype === 'IS_NULL'))
  );
}
