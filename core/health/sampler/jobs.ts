import type { Survey } from '@/outbox/health';
import type { ProbeName } from '@/outbox/health-answers';

interface Allowance {
  /** Its part of the budget. What is left over covers planning, which is not measured. */
  share: number;
  /** Its least interval, in rounds. */
  rounds: number;
  /** Even with an index it visits every pending or dead row, or many others. */
  heavy?: true;
}

/** In the order in which they run: those that the verdict needs come first. */
const allowances: Record<ProbeName, Allowance> = {
  activity: { share: 0.07, rounds: 1 },
  backlog: { share: 0.22, rounds: 1 },
  ages: { share: 0.18, rounds: 1 },
  dead: { share: 0.1, rounds: 1 },
  undelivered: { share: 0.05, rounds: 1 },
  deliveries: { share: 0.05, rounds: 1 },
  arrivals: { share: 0.02, rounds: 1, heavy: true },
  walk: { share: 0.04, rounds: 3, heavy: true },
  retries: { share: 0.05, rounds: 2, heavy: true },
  aggregates: { share: 0.06, rounds: 2, heavy: true },
  waiting: { share: 0.02, rounds: 2, heavy: true },
  taken: { share: 0.005, rounds: 2, heavy: true },
  storage: { share: 0.02, rounds: 3 },
  breakdown: { share: 0.03, rounds: 3, heavy: true },
  oldestDead: { share: 0.01, rounds: 3, heavy: true },
  errors: { share: 0.005, rounds: 1 },
};

/** One statement, on a schedule of its own. */
export interface Job {
  name: string;
  probes: ProbeName[];
  share: number;
  rounds: number;
  heavy: boolean;
}

function jobOf(name: string, probes: ProbeName[]): Job {
  return {
    name,
    probes,
    share: probes.reduce((sum, probe) => sum + allowances[probe].share, 0),
    rounds: Math.min(...probes.map((probe) => allowances[probe].rounds)),
    heavy: probes.every((probe) => allowances[probe].heavy),
  };
}

export const activityJob = jobOf('activity', ['activity']);

/** No statement: the account of what all jobs together have spent. */
export const allJobs = jobOf('all', Object.keys(allowances) as ProbeName[]);

/** A job for each probe that indexes serve, and one scan for all the others. `tooCostly` probes get none. */
export function planJobs(survey: Survey): { jobs: Job[]; tooCostly: ProbeName[] } {
  const probes = (Object.keys(allowances) as ProbeName[]).flatMap((name) => {
    const scans = name === 'activity' ? undefined : survey.scans[name];
    return scans ? [{ name, scans }] : [];
  });
  const scannedAnyway = new Set(
    probes.flatMap(({ scans }) => scans.filter(({ large }) => !large).map(({ table }) => table)),
  );
  const alone: ProbeName[] = [];
  const shared: ProbeName[] = [];
  const tooCostly: ProbeName[] = [];
  for (const { name, scans } of probes) {
    const affordable = scans.every(({ table }) => scannedAnyway.has(table));
    (scans.length === 0 ? alone : affordable ? shared : tooCostly).push(name);
  }
  const jobs = alone.map((name) => jobOf(name, [name]));
  if (shared.length > 0) jobs.push(jobOf('scan', shared));
  // The errors are those of rows that other jobs find.
  const rank = ({ name, heavy }: Job): number => (heavy ? 2 : name === 'errors' ? 1 : 0);
  return { jobs: jobs.sort((a, b) => rank(a) - rank(b)), tooCostly };
}
