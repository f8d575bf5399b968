import type { Check } from '@/contract/api/doctor';
import type { Columns } from '@/contract/config/mapping';
import { type MappedState, stateLabels } from '@/contract/states';
import type { Transaction } from '@/outbox/connection';
import { expressionOf } from '@/outbox/discovery/assignments';
import { shapeOf } from '@/outbox/discovery/shapes';
import { findAccessPaths } from '@/outbox/health/access-paths';
import { liveStates } from '@/outbox/health/row-sets';
import type { Mapping, Scope } from '@/outbox/mapping';
import { finding, orPassed } from './finding';
import { indexStatements, type WantedIndex } from './index-statements';

interface Need extends WantedIndex {
  severity: 'warning' | 'note';
  /** What the query costs without it. */
  cost: string;
}

/** A state's predicates and mapped columns as the config writes them. Without a state, those of all the source's rows. */
function textsOf(
  { settings }: Mapping,
  scope: Scope,
  state?: MappedState,
): { predicates: string[]; column(name: keyof Columns): string[] } {
  const rows = state && settings.states[state];
  const columns = typeof rows === 'object' ? { ...settings.columns, ...rows.columns } : settings.columns;
  return {
    predicates: (typeof rows === 'object' ? [rows.where] : [settings.where, rows]).filter(
      (text) => text !== undefined,
    ),
    column: (name) => (scope.columns[name] ? [expressionOf(columns[name]) ?? []].flat() : []),
  };
}

async function inListOrder(
  transaction: Transaction,
  mapping: Mapping,
  scope: Scope,
  state?: MappedState,
): Promise<WantedIndex> {
  const { predicates, column } = textsOf(mapping, scope, state);
  const { columns } = await shapeOf(transaction, scope.table);
  const key = scope.table.key.flatMap(({ name }) => columns.find((one) => one.name === name)?.quoted ?? []);
  return { table: scope.table, predicates, expressions: [...column('createdAt'), ...key] };
}

async function samplerNeeds(transaction: Transaction, mapping: Mapping): Promise<Need[]> {
  const { sets } = await findAccessPaths(transaction, mapping);
  const needs: Need[] = [];
  for (const state of liveStates) {
    const path = sets[state];
    if (!path || (path.indexed && (path.ordered || !path.scope.columns.createdAt))) continue;
    const rows = `${stateLabels[state]} rows`;
    needs.push({
      ...(await inListOrder(transaction, mapping, path.scope, state)),
      ...(path.indexed
        ? { severity: 'note', cost: `Finding the oldest of the ${rows}, or a page of them, reads them all.` }
        : {
            severity: 'warning',
            cost: `Counting or listing ${rows} reads the whole table, so readings get slower as it grows.`,
          }),
    });
  }
  const { arrived, delivered } = sets;
  if (arrived && !arrived.indexed) {
    const cost = 'The arrival rate reads the whole table, and is left out once that is large.';
    needs.push({ ...(await inListOrder(transaction, mapping, arrived.scope)), severity: 'note', cost });
  }
  if (delivered && !delivered.indexed) {
    const { predicates, column } = textsOf(mapping, delivered.scope, 'sent');
    const cost = 'Delivery rate and latency read every sent row, and are left out once there are many.';
    needs.push({
      table: delivered.scope.table,
      predicates,
      expressions: column('finishedAt'),
      severity: 'note',
      cost,
    });
  }
  return needs;
}

/** Asks the planner about the console's own queries, and words the index for each one that lacks it. */
export async function checkIndexes(transaction: Transaction, mapping: Mapping): Promise<Check[]> {
  const findings: Check[] = [];
  for (const need of await samplerNeeds(transaction, mapping)) {
    const statements = await indexStatements(transaction, need);
    if (statements.length > 0) findings.push(finding('indexes', need.severity, need.cost, statements));
    else if (need.severity === 'warning')
      findings.push(
        finding('indexes', 'note', `${need.cost} No index on ${need.table.name} would fit that query.`),
      );
  }
  return orPassed('indexes', findings, 'Each query has an index.');
}
