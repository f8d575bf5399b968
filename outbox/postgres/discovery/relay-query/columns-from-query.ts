import type { Columns } from '@/contract/config/mapping';
import type { Profile } from '@/outbox/postgres/discovery/profile';
import { columnsFor } from '@/outbox/postgres/discovery/vocabulary';
import { lastName, nodesIn } from '@/outbox/postgres/parser';
import { columnNamesIn, sidesOf } from './expressions';
import type { PickedRows } from './picked-rows';
import type { Condition, Role } from './roles';
import { mappedEndOf } from './waits';

/** The column that rows must share to hold each other back, as in `earlier.order_id = outbox.order_id`. */
function aggregateOf({ orderGuards }: PickedRows, { columns, table }: Profile): string | undefined {
  const shared = nodesIn(orderGuards).flatMap((node) => {
    if (!('A_Expr' in node) || lastName(node.A_Expr.name) !== '=') return [];
    const [[left], [right]] = [columnNamesIn(node.A_Expr.lexpr), columnNamesIn(node.A_Expr.rexpr)];
    return left === right && !table.key.some(({ name }) => name === left) ? [left] : [];
  });
  const candidates = columns.filter(({ name }) => shared.includes(name));
  return (columnsFor({ columns: candidates }, 'aggregate')[0] ?? candidates.at(-1))?.quoted;
}

/** The columns whose part the query shows. One that is undefined is not the relay's, whatever its name. */
export function columnsFromQuery(profile: Profile, picked: PickedRows, conditions: Condition[]): Columns {
  const endOf = (wanted: Role): Columns['dueAt'] => {
    const wait = conditions.find(({ role, wait }) => role === wanted && wait)?.wait;
    return wait && mappedEndOf(wait, profile);
  };
  const lease = conditions.find(({ role, wait }) => role === 'unclaimed' && wait)?.wait;
  const lastsUnknownTime = lease?.isSupplied && lease.endsAtColumn && !lease.holdsItsEnd;
  const counter = conditions.find(
    ({ role, atom, column }) => role === 'limit' && column?.kind === 'integer' && countsUp(atom),
  )?.column;
  const sortedBy = picked.order.flatMap((item) =>
    'SortBy' in item && item.SortBy.sortby_dir !== 'SORTBY_DESC'
      ? profile.columns.filter(({ name }) => columnNamesIn(item).includes(name))
      : [],
  );
  const [first] = sortedBy;
  const isSequence =
    first?.kind === 'integer' &&
    !/prio|weight|rank/i.test(first.name) &&
    !conditions.some(({ role, column }) => column === first && (role === 'due' || role === 'limit')) &&
    !columnsFor(profile, 'createdAt', 'attempts').includes(first);
  const aggregate = aggregateOf(picked, profile);
  return {
    dueAt: endOf('due'),
    ...(lease && { leaseUntil: lastsUnknownTime ? undefined : endOf('unclaimed') }),
    ...(counter && !columnsFor(profile, 'maxAttempts').includes(counter) && { attempts: counter.quoted }),
    ...(aggregate && { aggregate }),
    ...(isSequence && { sequence: first.quoted }),
  };
}

/** `tries < 5`, and not `tries_left > 0`. */
function countsUp(atom: Condition['atom']): boolean {
  return columnNamesIn(sidesOf(atom)?.lesser).length > 0;
}
