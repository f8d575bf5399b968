import { second } from '@/contract/duration';
import { type HealthReader, type HealthSession, liveStates, type Survey } from '@/outbox/health';
import type { ProbeName } from '@/outbox/health-answers';
import type { Transaction } from '@/outbox/postgres/connection';
import type { Mapping } from '@/outbox/postgres/mapping';
import type { SourceDatabase } from '@/outbox/postgres/source-database';
import { type AccessPaths, findAccessPaths, preferIndexes } from './access-paths';
import { probes, readProbes, scansNeeded } from './read-probes';

/** A mapping is resolved anew every so often and after any error. Its access paths are then found anew too. */
const pathsByMapping = new WeakMap<Mapping, AccessPaths>();

function surveyOf(mapping: Mapping, { sets, mappingProblem }: AccessPaths): Survey {
  const question = { mapping, paths: sets, watched: { due: [], claimed: [], retrying: [] } };
  const scans: Survey['scans'] = {};
  for (const name of Object.keys(probes) as ProbeName[])
    scans[name] = scansNeeded(name, question)?.map(({ scope, large }) => ({
      table: scope.table.name,
      large,
    }));
  return { scans, unindexed: liveStates.filter((state) => sets[state]?.indexed === false), mappingProblem };
}

function sessionOf(transaction: Transaction, mapping: Mapping): HealthSession {
  let paths: AccessPaths | undefined;
  return {
    async survey() {
      paths = pathsByMapping.get(mapping);
      if (paths) await preferIndexes(transaction);
      else pathsByMapping.set(mapping, (paths = await findAccessPaths(transaction, mapping)));
      return surveyOf(mapping, paths);
    },
    ask: (names, options) =>
      readProbes(transaction, names, { ...options, mapping, paths: paths?.sets ?? {} }),
  };
}

export function postgresHealth(database: SourceDatabase): HealthReader {
  return {
    read: (work, statementMs) =>
      database.read((transaction, mapping) => work(sessionOf(transaction, mapping)), {
        statementMs,
        lockMs: Math.min(second, statementMs / 2),
      }),
  };
}
