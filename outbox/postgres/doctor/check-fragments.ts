import { type SQL, sql } from 'drizzle-orm';
import type { Check } from '@/contract/api/doctor';
import { mappedStates } from '@/contract/states';
import { countOf } from '@/contract/wording';
import type { Table } from '@/outbox/postgres/catalog';
import type { Transaction } from '@/outbox/postgres/connection';
import type { Expressions, Mapping } from '@/outbox/postgres/mapping';
import { sqlStateOf } from '@/outbox/postgres/postgres-error';
import { fragment } from '@/outbox/postgres/sql';
import { grantsForName } from './check-access';
import { finding, orPassed, refusalOf } from './finding';

/** A setting, and a condition that uses it as the console does. */
interface Use {
  setting: string;
  table: Table;
  condition: SQL;
}

function columnUses(prefix: string, table: Table, columns: Expressions, names: string[]): Use[] {
  return Object.entries(columns)
    .filter(([name]) => names.includes(name))
    .map(([name, mapped]) => {
      const condition =
        'stored' in mapped
          ? sql`${mapped.stored} > ${mapped.fromInstant(sql`now()`)} and ${mapped.toInstant()} is null`
          : name === 'attempts'
            ? sql`${mapped} > 0`
            : sql`${mapped}::text is null`;
      return { setting: `${prefix}.${name}`, table, condition };
    });
}

function usesOf({ settings, main, states }: Mapping): Use[] {
  const stateUses = mappedStates.flatMap((state): Use[] => {
    const [rows, scope] = [settings.states[state], states[state]];
    if (rows === undefined || !scope) return [];
    const { table, columns, predicate } = scope;
    if (typeof rows === 'string') return [{ setting: `states.${state}`, table, condition: fragment(rows) }];
    return [
      ...(rows.where ? [{ setting: `states.${state}.where`, table, condition: predicate }] : []),
      ...columnUses(`states.${state}.columns`, table, columns, Object.keys(rows.columns)),
    ];
  });
  return [
    ...(settings.where ? [{ setting: 'where', table: main.table, condition: main.predicate }] : []),
    ...columnUses('columns', main.table, main.columns, Object.keys(settings.columns)),
    ...stateUses,
    ...(settings.neverTried && states.pending
      ? [{ setting: 'neverTried', table: states.pending.table, condition: fragment(settings.neverTried) }]
      : []),
  ];
}

/** Has the server compile each fragment by itself, so that a failure names its setting. No row is read. */
export async function checkFragments(transaction: Transaction, mapping: Mapping): Promise<Check[]> {
  const uses = usesOf(mapping);
  const findings: Check[] = [];
  for (const { setting, table, condition } of uses) {
    const refusal = await refusalOf(transaction, sql`select from ${table.sql} where ${condition} limit 0`);
    if (!refusal) continue;
    const closed = refusal.failure === 'denied' && /for (?:table|view) (.+)$/s.exec(refusal.message)?.[1];
    const grants = closed ? await grantsForName(transaction, closed) : [];
    const isEpoch =
      sqlStateOf(refusal) === '42883' &&
      /(integer|bigint|numeric|precision) > timestamp/.test(refusal.message);
    const hint = isEpoch
      ? ' A number of seconds or milliseconds is mapped as `{ column: NAME, epoch: ms }`.'
      : '';
    findings.push(
      finding('fragments', 'error', `\`${setting}\` does not compile: ${refusal.message}.${hint}`, grants),
    );
  }
  return orPassed(
    'fragments',
    findings,
    `The mapping's ${countOf(uses.length, 'fragment compiles', 'fragments compile')}.`,
  );
}
