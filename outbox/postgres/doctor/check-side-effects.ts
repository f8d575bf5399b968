import type { Check } from '@/contract/api/doctor';
import type { Transaction } from '@/outbox/postgres/connection';
import { listOf } from '@/outbox/postgres/discovery/inference';
import type { Mapping } from '@/outbox/postgres/mapping';
import { cascadesFrom, triggersOn } from '@/outbox/postgres/side-effects';
import { finding, orPassed, tablesOf } from './finding';

export async function checkTriggers(transaction: Transaction, mapping: Mapping): Promise<Check[]> {
  const findings: Check[] = [];
  for (const { table } of tablesOf(mapping)) {
    for (const { name, events } of await triggersOn(transaction, table)) {
      if (events.length === 0) continue;
      const text = `The trigger ${name} runs on each ${listOf(events)} of ${table.name}, including those of a repair. The catalog does not show what it does.`;
      const firesOnRepair = mapping.settings.writable && events.some((event) => event !== 'insert');
      findings.push(finding('triggers', firesOnRepair ? 'warning' : 'note', text));
    }
  }
  return orPassed('triggers', findings, 'No trigger runs when a row is changed.');
}

export async function checkCascades(transaction: Transaction, mapping: Mapping): Promise<Check[]> {
  const { replay, discard, purge } = mapping.settings.unavailable;
  const severity = replay && discard && purge ? 'note' : 'warning';
  const findings: Check[] = [];
  for (const { table } of tablesOf(mapping)) {
    for (const cascade of await cascadesFrom(transaction, table)) {
      const text = `Deleting from ${table.name} also ${cascade.effect} rows of ${cascade.table}, through the constraint ${cascade.constraint}. The archive would not hold them, so the console refuses to delete from this table.`;
      findings.push(finding('cascades', severity, text));
    }
  }
  return orPassed('cascades', findings, 'No foreign key carries a delete into another table.');
}
