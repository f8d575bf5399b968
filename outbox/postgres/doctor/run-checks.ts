import { type Check, type CheckCode } from '@/contract/api/doctor';
import { isConsoleError } from '@/contract/errors';
import type { Transaction } from '@/outbox/postgres/connection';
import { type Mapping, resolveMapping } from '@/outbox/postgres/mapping';
import type { SourceDatabase } from '@/outbox/postgres/source-database';
import type { Demand } from '@/outbox/server';
import { checkGrants, checkRowSecurity, grantsForNames } from './check-access';
import { checkConnections } from './check-connections';
import { checkFragments } from './check-fragments';
import { checkIndexes } from './check-indexes';
import { checkRepairs } from './check-repairs';
import { checkCascades, checkTriggers } from './check-side-effects';
import { checkStates } from './check-states';
import { checkServer, checkTables } from './check-tables';
import { checkTimes } from './check-times';
import { finding } from './finding';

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
  database: SourceDatabase,
  code: CheckCode,
  work: (transaction: Transaction) => Promise<Check[]>,
): Promise<Check[]> {
  try {
    return await database.connection.read(work);
  } catch (error) {
    if (!isConsoleError(error) || error.code === 'too-many-requests') throw error;
    if (error.code === 'source-timeout')
      return [
        finding(code, 'warning', `${unchecked}, because the table is locked or slow: ${error.message}.`),
      ];
    return [finding(code, 'error', error.message)];
  }
}

export async function runChecks(database: SourceDatabase, demand: Demand): Promise<Check[]> {
  const checks = await attempt(database, 'connection', async (transaction) => [
    ...(await checkServer(transaction, database.settings)),
    ...(await checkConnections(transaction, demand)),
  ]);
  if (hasError(checks)) return checks;

  let mapping: Mapping;
  try {
    // Resolved anew, since the cached mapping may be half a minute old.
    mapping = await database.connection.read((transaction) => resolveMapping(transaction, database.settings));
  } catch (error) {
    if (!isConsoleError(error)) throw error;
    const unresolved = await attempt(database, 'table', async (transaction) => [
      finding('table', 'error', error.message, await grantsForNames(transaction, database.settings)),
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
      checks.push(...(await attempt(database, code, (transaction) => examine(transaction, mapping))));
  }
  return checks;
}
