import { second } from '@/contract/duration';
import { type HealthReader, type HealthSession, liveStates, type Survey } from '@/outbox/health';
import type { ProbeName } from '@/outbox/health-answers';
import { addressOf } from '@/outbox/postgres/address';
import type { Transaction } from '@/outbox/postgres/connection';
import { statusColumnOf } from '@/outbox/postgres/delivery-signs';
import { shapeOf } from '@/outbox/postgres/discovery/shapes';
import { columnsFor } from '@/outbox/postgres/discovery/vocabulary';
import type { Mapping } from '@/outbox/postgres/mapping';
import { loginOf } from '@/outbox/postgres/pool/pool';
import type { SourceDatabase } from '@/outbox/postgres/source-database';
import { type AccessPaths, findAccessPaths, preferIndexes } from './access-paths';
import { glanceQueries } from './glance-query';
import { mappingChangesFor } from './mapping-changes';
import { type PostgresGlanceQuestion, readGlances } from './read-glances';
import { probes, type Question, readProbes, scansNeeded } from './read-probes';

interface Surveyed {
  paths: AccessPaths;
  columns: Survey['columns'];
}

/** A mapping is resolved anew every so often and after any error. It is then surveyed anew too. */
const surveyedByMapping = new WeakMap<Mapping, Surveyed>();

async function findTellingColumns(
  transaction: Transaction,
  { settings, main }: Mapping,
): Promise<Survey['columns']> {
  // A preset's library is known to poll.
  const jobIds = settings.preset ? [] : columnsFor(await shapeOf(transaction, main.table), 'jobId');
  return {
    status: (main.columns.status && statusColumnOf(settings, main.table)) ?? null,
    job: jobIds.find(({ name }) => !main.table.key.some((key) => key.name === name))?.name ?? null,
  };
}

/** About what the statements of a survey take together. */
const surveyMs = 12;

function questionOf(mapping: Mapping, { paths: { sets, isLarge } }: Surveyed): Question {
  const watched = { due: [], claimed: [], retrying: [], undelivered: [], quoted: [], walkAfter: null };
  return { mapping, paths: sets, isLarge, watched };
}

function surveyOf(mapping: Mapping, surveyed: Surveyed): Omit<Survey, 'costMs'> {
  const {
    paths: { sets, mappingProblem },
    columns,
  } = surveyed;
  const question = questionOf(mapping, surveyed);
  const scans: Survey['scans'] = {};
  for (const name of Object.keys(probes) as ProbeName[])
    scans[name] = scansNeeded(name, question)?.map(({ scope, large }) => ({
      table: scope.table.name,
      large,
    }));
  const unindexed = liveStates.filter((state) => sets[state]?.indexed === false);
  return { scans, unindexed, mappingProblem, columns };
}

function sessionOf(
  transaction: Transaction,
  mapping: Mapping,
  onSurvey: (question: Question) => void,
): HealthSession {
  let surveyed: Surveyed | undefined;
  return {
    async survey() {
      surveyed = surveyedByMapping.get(mapping);
      if (surveyed) {
        await preferIndexes(transaction);
        return { ...surveyOf(mapping, surveyed), costMs: 0 };
      }
      surveyed = {
        columns: await findTellingColumns(transaction, mapping),
        paths: await findAccessPaths(transaction, mapping),
      };
      surveyedByMapping.set(mapping, surveyed);
      onSurvey(questionOf(mapping, surveyed));
      return { ...surveyOf(mapping, surveyed), costMs: surveyMs };
    },
    ask: (names, options) =>
      readProbes(transaction, names, {
        ...options,
        mapping,
        paths: surveyed?.paths.sets ?? {},
        isLarge: surveyed?.paths.isLarge ?? true,
      }),
  };
}

export function postgresHealth(database: SourceDatabase): HealthReader {
  const { url } = database.settings;
  let login: string | undefined;
  let glanceQuestion: PostgresGlanceQuestion | undefined;
  function prepareGlance(question: Question): void {
    const queries = glanceQueries(question);
    glanceQuestion = queries && { ...queries, searchPath: addressOf(url).searchPath || null };
  }
  return {
    database: () => (login ??= loginOf(url)),
    glanceQuestion: () => glanceQuestion,
    glance: (questions, timeoutMs) => readGlances(database.connection, questions, timeoutMs),
    read: (work, statementMs) =>
      database.read((transaction, mapping) => work(sessionOf(transaction, mapping, prepareGlance)), {
        statementMs,
        lockMs: Math.min(second, statementMs / 2),
      }),
    mappingChanges: mappingChangesFor(database.settings),
  };
}
