import type { Check } from '@/contract/api/doctor';
import type { Transaction } from '@/outbox/postgres/connection';
import type { Mapping } from '@/outbox/postgres/mapping';
import { finding, orPassed } from './finding';
import { findIndexNeeds } from './index-needs';
import { indexStatements } from './index-statements';

export async function checkIndexes(transaction: Transaction, mapping: Mapping): Promise<Check[]> {
  const findings: Check[] = [];
  for (const need of await findIndexNeeds(transaction, mapping)) {
    const { table, severity, cost } = need;
    const statements = await indexStatements(transaction, need);
    if (statements?.length) findings.push(finding('indexes', severity, cost, statements));
    if (statements || severity === 'note') continue;
    const why =
      table.kind === 'view'
        ? `The index belongs on the table behind ${table.name}.`
        : 'No index can hold its predicate.';
    findings.push(finding('indexes', 'note', `${cost} ${why}`));
  }
  return orPassed('indexes', findings, 'No query lacks an index that could serve it.');
}
