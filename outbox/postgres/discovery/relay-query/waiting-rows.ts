import type { ProfiledColumn } from '@/outbox/postgres/discovery/profile';
import { statusIsOneOf } from '@/outbox/postgres/discovery/status-column';
import { meansClaimed } from '@/outbox/postgres/discovery/status-meaning';
import { holdsFor } from './expressions';
import { allOf, conjunctsOf, type Formula, negation, sqlOf } from './formulas';
import { formulaOf, only, type SettledQuery } from './settled-query';

/** The status column that the query tests. */
export interface Status {
  column: ProfiledColumn;
  /** All that are known, from the query, the schema and the rows. */
  values: string[];
  /** The one that the query gives a row as it takes it. */
  assigned?: string;
}

/** Rows whose status the query picks, and what else it asks of them. */
export interface Branch {
  rows: Formula;
  /** A row that fails this is never picked. */
  limits: Formula;
  /** A row that fails this is claimed. */
  unclaimed: Formula;
}

export interface WaitingRows {
  branches: Branch[];
  /** The status values that they have. */
  values: string[];
  /** The query would pick a value that no row has yet, as `status <> 'sent'` does. */
  picksAnyValue: boolean;
}

export function hasStatus(status: Status | undefined, values: string[]): Promise<Formula> {
  return formulaOf(status && statusIsOneOf(status.column, values), false);
}

/** Sorts the part of a query that is not about marks by status, one value at a time. */
export async function waitingRowsOf(
  rest: Formula,
  query: SettledQuery,
  status: Status | undefined,
): Promise<WaitingRows> {
  /** With no value, the tests of the status stay as they are. */
  function branchFor(formula: Formula, value?: string | null): Omit<Branch, 'rows'> {
    const settle = (claims: true | undefined): Formula =>
      query.settle(formula, ({ role, atom }) =>
        role === 'unclaimed'
          ? claims
          : role === 'status' && value !== undefined
            ? holdsFor(atom, value)
            : undefined,
      );
    const [limits, all] = [settle(true), settle(undefined)];
    const isLimit = (part: Formula): boolean => conjunctsOf(limits).map(sqlOf).includes(sqlOf(part));
    return {
      limits,
      unclaimed: all !== false && allOf(...conjunctsOf(all).filter((part) => !isLimit(part))),
    };
  }
  const picks = (value: string | null): boolean => branchFor(rest, value).limits !== false;
  const picked = status?.values.filter(picks) ?? [];
  // A query that takes over lapsed claims picks claimed rows too. They are in flight all the same.
  const isClaim = (value: string): boolean => value === status?.assigned || meansClaimed(value, picked);
  const values = picked.filter((value) => !isClaim(value));
  // PostgreSQL's text cannot hold NUL, so no row has this value.
  const picksAnyValue = !!status && status.column.allowed.length === 0 && picks('\0');

  if (!status || picksAnyValue || (!status.column.notNull && picks(null))) {
    const byStatus = query.settle(rest, ({ role }) => (role === 'status' ? undefined : true));
    const rows = allOf(byStatus, negation(await hasStatus(status, picked.filter(isClaim))));
    const branch = branchFor(query.partsOf(rest, (roles) => !only('status')(roles)));
    return { branches: [{ rows, ...branch }], values, picksAnyValue };
  }
  const textFor = (value: string): string => Object.values(branchFor(rest, value)).map(sqlOf).join();
  const branches: Branch[] = [];
  for (const text of new Set(values.map(textFor))) {
    const alike = values.filter((value) => textFor(value) === text);
    branches.push({ rows: await hasStatus(status, alike), ...branchFor(rest, alike[0]) });
  }
  return { branches, values, picksAnyValue };
}
