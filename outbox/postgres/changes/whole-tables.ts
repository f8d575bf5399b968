import type { Table } from '@/outbox/postgres/catalog';
import { type Mapping, type Scope, scopesIn } from '@/outbox/postgres/mapping';
import { anyOf } from '@/outbox/postgres/sql';
import { refuse } from './planned-change';

/** The main table, and those that states have to themselves. */
export function tablesOf({ main, states }: Mapping): Table[] {
  const all = [main, ...Object.values(states)].map(({ table }) => table);
  return all.filter((table, index) => all.findIndex(({ oid }) => oid === table.oid) === index);
}

/** All of the source's rows in one of its tables. Those of the main table include rows that are in no state. */
export function wholeTable(mapping: Mapping, name = mapping.main.table.name): Scope {
  const table = tablesOf(mapping).find((one) => one.name === name);
  if (!table) refuse(`${name} is no longer one of the source's tables.`);
  const scopes = table.oid === mapping.main.table.oid ? [mapping.main] : [];
  // A state that names its table is not narrowed by the source's `where`.
  scopes.push(...scopesIn(mapping, table).filter((scope) => scope.table !== mapping.main.table));
  const { columns } = scopes[0] ?? mapping.main;
  return { table, columns, predicate: anyOf(...scopes.map(({ predicate }) => predicate)) };
}
