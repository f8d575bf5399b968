import { type SQL, sql } from 'drizzle-orm';
import type { ProbeOptions, ProbeResult } from '@/outbox/health';
import type { ProbeName } from '@/outbox/health-answers';
import type { Transaction } from '@/outbox/postgres/connection';
import type { Mapping, Scope } from '@/outbox/postgres/mapping';
import { anyOf, commaList } from '@/outbox/postgres/sql';
import type { AccessPath, AccessPaths } from './access-paths';
import { activityProbe } from './activity-probe';
import { agesProbe, oldestDeadProbe, retriesProbe } from './age-probes';
import { aggregatesProbe } from './aggregates-probe';
import { arrivalsProbe, backlogProbe, breakdownProbe, deadProbe, deliveriesProbe } from './count-probes';
import { jsonObject, type Probe, type ProbeInput } from './probe';
import { flagOf, rowsOf, type SetName, sharedScan } from './row-sets';
import { storageProbe } from './storage-probe';
import { errorsProbe, undeliveredProbe } from './undelivered-probe';
import { takenProbe, waitingProbe } from './waiting-probe';
import { walkProbe } from './walk-probe';

export const probes: Record<ProbeName, Probe> = {
  activity: activityProbe,
  backlog: backlogProbe,
  ages: agesProbe,
  dead: deadProbe,
  deliveries: deliveriesProbe,
  arrivals: arrivalsProbe,
  retries: retriesProbe,
  aggregates: aggregatesProbe,
  storage: storageProbe,
  breakdown: breakdownProbe,
  oldestDead: oldestDeadProbe,
  undelivered: undeliveredProbe,
  errors: errorsProbe,
  waiting: waitingProbe,
  taken: takenProbe,
  walk: walkProbe,
};

export interface Question extends ProbeOptions {
  mapping: Mapping;
  paths: AccessPaths['sets'];
  isLarge: boolean;
}

/** The server's clock starts after a statement has been planned, which for a probe takes about this long. */
const planningMs = 1;

const setsRead = (names: ProbeName[]): SetName[] => [...new Set(names.flatMap((name) => probes[name].reads))];

function pathsTo(sets: SetName[], paths: Question['paths']): [SetName, AccessPath][] {
  return sets.flatMap((set) => (paths[set] ? [[set, paths[set]]] : []));
}

/** Sets that no index serves are read from one scan of their table, which `scans` defines. */
export function prepareSets(
  names: SetName[],
  { paths, bound, ...rest }: Question,
): { input: ProbeInput; scans: SQL[] } {
  const sets: ProbeInput['sets'] = {};
  // Sets in one table share the object that holds its columns.
  const scanned = new Map<Scope['columns'], { name: SQL; scope: Scope; members: [SetName, Scope][] }>();
  for (const [set, path] of pathsTo(names, paths)) {
    const { scope } = path;
    if (path.indexed) {
      sets[set] = { ...path, ordered: path.ordered && bound === undefined, rows: rowsOf(scope, bound) };
      continue;
    }
    const scan = scanned.get(scope.columns) ?? {
      name: sql.raw(`_oc_scan_${scanned.size}`),
      scope,
      members: [],
    };
    scanned.set(scope.columns, scan);
    scan.members.push([set, scope]);
    sets[set] = { ...path, rows: sql`(select * from ${scan.name} where ${flagOf(set)}) _oc_rows` };
  }
  const scans = [...scanned.values()].map(
    ({ name, scope, members }) => sql`${name} as materialized (${sharedScan(scope, members, bound)})`,
  );
  return { input: { ...rest, sets, bound }, scans };
}

/** The paths on which a probe would have to scan; undefined where the mapping lacks what it takes. */
export function scansNeeded(name: ProbeName, question: Question): AccessPath[] | undefined {
  if (!probes[name].query(prepareSets(probes[name].reads, question).input)) return undefined;
  return pathsTo(probes[name].reads, question.paths)
    .map(([, path]) => path)
    .filter((path) => !path.indexed);
}

/** Whether a bounded read left any row out. */
function passesBound(names: ProbeName[], { paths, bound }: Question): SQL {
  if (bound === undefined) return sql`false`;
  if (names.some((name) => probes[name].boundsItself)) return sql`true`;
  return anyOf(
    ...pathsTo(setsRead(names), paths).map(
      ([, { scope, indexed }]) =>
        sql`exists (select from ${indexed ? rowsOf(scope) : scope.table.sql} offset ${bound}::bigint)`,
    ),
  );
}

/** Asks in one statement. */
export async function readProbes(
  transaction: Transaction,
  names: ProbeName[],
  question: Question,
): Promise<ProbeResult> {
  const { input, scans } = prepareSets(setsRead(names), question);
  const answers = jsonObject(Object.fromEntries(names.map((name) => [name, probes[name].query(input)])));
  const [result] = await transaction.rows<ProbeResult>(sql`
    ${scans.length > 0 ? sql`with ${commaList(scans)}` : sql``}
    select ${answers} as answers, ${passesBound(names, question)} as partial,
           date_part('epoch', clock_timestamp() - statement_timestamp()) * 1000 + ${planningMs}::float8 as "costMs"`);
  return result as ProbeResult;
}
