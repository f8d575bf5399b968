import type { SourceSettings } from '@/contract/config/source';
import type { PreviewWarning } from '@/contract/operation';
import type { State } from '@/contract/states';
import type { StoredOperation } from '@/core/operations/stored-operation';
import { explainChange } from '@/outbox/postgres/changes/change-steps';
import type { Change } from '@/outbox/postgres/changes/plan-change';
import { missingGrants, type Privilege, privilegesFor } from '@/outbox/postgres/changes/privileges';
import type { Transaction } from '@/outbox/postgres/connection';
import { otherUniqueIndexes, triggersOn } from '@/outbox/postgres/side-effects';

const duplicateRisks: Partial<Record<State, string>> = {
  sent: 'These rows were delivered once. Consumers will get duplicates, and must drop them by message id or handle them twice.',
  inFlight: 'A relay may still be publishing these rows. If it is, consumers will get duplicates.',
  retrying: 'An attempt that seemed to fail may have been delivered. Consumers can get duplicates.',
};

/** What the grants and the triggers mean for the statements that need these privileges. */
export async function accessWarnings(
  transaction: Transaction,
  privileges: Privilege[],
  insertion?: Change['insertion'],
): Promise<PreviewWarning[]> {
  const warnings: PreviewWarning[] = [];
  const grants = await missingGrants(transaction, privileges, insertion);
  if (grants.length > 0)
    warnings.push({
      code: 'missing-privileges',
      message: `The run will fail unless the table's owner first runs: ${grants.join(' ')}`,
      sql: grants.join(' '),
    });
  for (const { table, name: privilege } of privileges) {
    const fired = (await triggersOn(transaction, table)).filter(({ events }) =>
      events.some((event) => event.toUpperCase() === privilege),
    );
    const names = fired.map(({ name }) => name).join(', ');
    if (names)
      warnings.push({
        code: 'triggers',
        count: fired.length,
        message: `The ${privilege} on ${table.name} fires triggers, whose effects no dry run can show: ${names}.`,
      });
  }
  return warnings;
}

async function purgeWarnings(
  transaction: Transaction,
  { scope }: Change,
  archive: boolean,
): Promise<PreviewWarning[]> {
  const warnings: PreviewWarning[] = [];
  const indexes = (await otherUniqueIndexes(transaction, scope.table)).join(', ');
  if (indexes)
    warnings.push({
      code: 'duplicates',
      message: `These rows may serve as deduplication records, through ${indexes}. Once they are gone, the same message can be written again.`,
    });
  if (!archive)
    warnings.push({ code: 'no-archive', message: 'Only the keys are kept. These rows cannot be restored.' });
  return warnings;
}

/** It also has the server plan the statements, so that a fragment that cannot run fails the dry run. */
export async function changeWarnings(
  transaction: Transaction,
  settings: SourceSettings,
  { kind, state, archive }: StoredOperation,
  change: Change,
): Promise<PreviewWarning[]> {
  const warnings = await accessWarnings(transaction, privilegesFor(change), change.insertion);
  if (!warnings.some(({ code }) => code === 'missing-privileges')) await explainChange(transaction, change);
  const risk = kind === 'replay' && duplicateRisks[state];
  if (risk) warnings.push({ code: 'duplicates', message: risk });
  if (kind === 'purge') warnings.push(...(await purgeWarnings(transaction, change, archive)));
  const own = kind === 'restore' || kind === 'recall' ? [] : settings.warnings[kind];
  return [...warnings, ...own.map((message) => ({ code: 'mapping' as const, message }))];
}
