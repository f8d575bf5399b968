import { type SQL, sql } from 'drizzle-orm';
import type { Check } from '@/contract/api/doctor';
import { countOf } from '@/contract/wording';
import { boundedRows } from '@/outbox/postgres/bounded-rows';
import type { Transaction } from '@/outbox/postgres/connection';
import { listOf } from '@/outbox/postgres/discovery/inference';
import { shapeOf } from '@/outbox/postgres/discovery/shapes';
import { columnsFor } from '@/outbox/postgres/discovery/vocabulary';
import { idOf } from '@/outbox/postgres/keys';
import { type Mapping, type Scope, scopesIn } from '@/outbox/postgres/mapping';
import { commaList } from '@/outbox/postgres/sql';
import { finding, orPassed, tablesOf } from './finding';

export const mostCheckedRows = 100_000;

/** The rows that match the same states. */
interface Group {
  states: string[];
  count: number;
  example: string | null;
  statuses: string[] | null;
}

async function groupRows(
  transaction: Transaction,
  mapping: Mapping,
  { table }: Scope,
): Promise<{ whole: boolean; groups: Group[] }> {
  const matches = scopesIn(mapping, table).map(
    ({ predicate, state }) => sql`case when ${predicate} then ${state}::text end`,
  );
  const [status] = columnsFor(await shapeOf(transaction, table), 'status');
  const rows = await boundedRows(transaction, table, mostCheckedRows);
  const belongs: SQL = table.oid === mapping.main.table.oid ? mapping.main.predicate : sql`true`;
  const selected = sql`${belongs} as _oc_belongs, array_remove(array[${commaList(matches)}], null) as _oc_states,
    ${table.key.length > 0 ? idOf(table) : sql`null::text`} as _oc_id,
    ${status ? sql`${`${status.quoted} = `} || quote_nullable(left(${sql.raw(status.quoted)}::text, 40))` : sql`null::text`} as _oc_status`;
  const groups = await transaction.rows<Group>(sql`
    select _oc_states as states, count(*)::int as count, min(_oc_id) as example,
      (array_agg(distinct _oc_status) filter (where _oc_status is not null and _oc_states = '{}'))[1:8] as statuses
    from ${rows.select(selected)} _oc_rows where _oc_belongs and cardinality(_oc_states) <> 1 group by 1 order by 2 desc`);
  return { whole: rows.whole, groups };
}

/** Whether each row is in exactly one state. */
export async function checkStates(transaction: Transaction, mapping: Mapping): Promise<Check[]> {
  const { main, states, settings } = mapping;
  if (Object.keys(states).length === 0) {
    const text = 'No state is mapped, so backlog, oldest age and dead count are unknown. Fill in `states`.';
    return settings.relay.reads === 'wal' ? [] : [finding('unclassified', 'warning', text)];
  }
  const overlaps: Check[] = [];
  const unclassified: Check[] = [];
  let extent = '';
  for (const scope of tablesOf(mapping).filter(({ table }) => scopesIn(mapping, table).length > 0)) {
    const { whole, groups } = await groupRows(transaction, mapping, scope);
    if (!whole) extent = `, in a sample of ${countOf(mostCheckedRows, 'row')}`;
    for (const { states: matched, count, example, statuses } of groups) {
      const rows = `${whole ? '' : 'At least '}${countOf(count, 'row')} of ${scope.table.name} ${count === 1 ? 'matches' : 'match'}`;
      const instance = example === null ? '' : ` One has the key ${example}.`;
      if (matched.length > 1) {
        const names = listOf(matched.map((state) => `\`states.${state}\``));
        overlaps.push(
          finding('overlap', 'error', `${rows} ${names} at once, which makes the figures wrong.${instance}`),
        );
      } else if (scope.table.oid === main.table.oid && settings.relay.reads !== 'wal') {
        // Reported for the main table only: a state's own table may also hold other sources' rows.
        const seen = statuses ? ` Seen: ${statuses.join(', ')}.` : '';
        unclassified.push(
          finding(
            'unclassified',
            'warning',
            `${rows} no state. No figure counts such a row.${seen}${instance}`,
          ),
        );
      }
    }
  }
  return [
    ...orPassed('overlap', overlaps, `No row matches two states${extent}.`),
    ...orPassed('unclassified', unclassified, `Each row matches a state${extent}.`),
  ];
}
