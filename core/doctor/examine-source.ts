import { type Check, type CheckCode, type DoctorReport, severities } from '@/contract/api/doctor';
import { isConsoleError } from '@/contract/errors';
import type { Transaction } from '@/outbox/postgres/connection';
import { checkGrants, checkRowSecurity, grantsForNames } from '@/outbox/postgres/doctor/check-access';
import { checkFragments } from '@/outbox/postgres/doctor/check-fragments';
import { checkIndexes } from '@/outbox/postgres/doctor/check-indexes';
import { checkRepairs } from '@/outbox/postgres/doctor/check-repairs';
import { checkCascades, checkTriggers } from '@/outbox/postgres/doctor/check-side-effects';
import { checkStates } from '@/outbox/postgres/doctor/check-states';
import { checkServer, checkTables } from '@/outbox/postgres/doctor/check-tables';
import { checkTimes } from '@/outbox/postgres/doctor/check-times';
import { finding } from '@/outbox/postgres/doctor/finding';
import { type Mapping, resolveMapping } from '@/outbox/postgres/mapping';
import type { Source } from '@/outbox/source';

type Examination = [CheckCode, (transaction: Transaction, mapping: Mapping) => Promise<Check[]>];

// Each stage needs what the one before it has shown, so an error ends the examination after its stage.
const stages: Examination[][] = [
  [
    ['table', checkTables],
    ['grants', checkGrants],
    ['row-security', checkRowSecurity],
    ['triggers', checkTriggers],
    ['cascades', checkCascades],
  ],
  [['fragments', checkFragments]],
  [
    ['overlap', checkStates],
    ['times', checkTimes],
    ['repairs', checkRepairs],
    ['indexes', checkIndexes],
  ],
];

const unchecked = 'This could not be checked';
const hasError = (checks: Check[]): boolean => checks.some(({ severity }) => severity === 'error');

/** In a transaction of its own, so that none is long and a failure spoils no other. */
async function attempt(
  source: Source,
  code: CheckCode,
  work: (transaction: Transaction) => Promise<Check[]>,
): Promise<Check[]> {
  try {
    return await source.connection.read(work);
  } catch (error) {
    if (!isConsoleError(error)) throw error;
    if (error.code === 'source-timeout')
      return [
        finding(code, 'warning', `${unchecked}, because the table is locked or slow: ${error.message}.`),
      ];
    return [finding(code, 'error', error.message)];
  }
}

async function runChecks(source: Source): Promise<Check[]> {
  const checks = await attempt(source, 'connection', (transaction) =>
    checkServer(transaction, source.settings),
  );
  if (hasError(checks)) return checks;

  let mapping: Mapping;
  try {
    // Not the source's own mapping, which may be half a minute old.
    mapping = await source.connection.read((transaction) => resolveMapping(transaction, source.settings));
  } catch (error) {
    if (!isConsoleError(error)) throw error;
    const unresolved = await attempt(source, 'table', async (transaction) => [
      finding('table', 'error', error.message, await grantsForNames(transaction, source.settings)),
    ]);
    return [...checks, ...unresolved];
  }

  for (const stage of stages) {
    if (hasError(checks) || checks.some(({ message }) => message.startsWith(unchecked))) {
      const text =
        'States, times, repairs and indexes were not checked: that needs a table that can be read, and a mapping that compiles.';
      return [...checks, finding('fragments', 'note', text)];
    }
    for (const [code, examine] of stage)
      checks.push(...(await attempt(source, code, (transaction) => examine(transaction, mapping))));
  }
  return checks;
}

/** Checks a source against its database, worst first. It only reads, each read is bounded, and it needs no store. */
export async function examineSource(source: Source, now: Date): Promise<DoctorReport> {
  const assumptions = source.settings.assumptions.map((text) => finding('assumptions', 'note', text));
  const checks = [...(await runChecks(source)), ...assumptions];
  checks.sort((a, b) => severities.indexOf(a.severity) - severities.indexOf(b.severity));
  return { name: source.name, checkedAt: now.toISOString(), checks };
}
