import { type ProbeName, type Question, scansNeeded } from '@/outbox/postgres/health/read-probes';

interface Plan {
  /** Its part of the budget. What is left over covers planning, which is not measured. */
  share: number;
  /** Its least interval, in rounds. */
  rounds: number;
  /** Even with an index it visits every pending or dead row. */
  thorough?: true;
}

/** Health first. */
const plans: Record<ProbeName, Plan> = {
  activity: { share: 0.08, rounds: 1 },
  backlog: { share: 0.22, rounds: 1 },
  ages: { share: 0.18, rounds: 1 },
  dead: { share: 0.1, rounds: 1 },
  deliveries: { share: 0.05, rounds: 1 },
  arrivals: { share: 0.03, rounds: 1, thorough: true },
  retries: { share: 0.07, rounds: 2, thorough: true },
  aggregates: { share: 0.1, rounds: 2, thorough: true },
  storage: { share: 0.02, rounds: 3 },
  breakdown: { share: 0.04, rounds: 3, thorough: true },
  oldestDead: { share: 0.02, rounds: 3, thorough: true },
};

/** One statement, on a schedule of its own. */
export interface Job {
  name: string;
  probes: ProbeName[];
  share: number;
  rounds: number;
  thorough: boolean;
}

function jobOf(name: string, probes: ProbeName[]): Job {
  return {
    name,
    probes,
    share: probes.reduce((sum, probe) => sum + plans[probe].share, 0),
    rounds: Math.min(...probes.map((probe) => plans[probe].rounds)),
    thorough: probes.every((probe) => plans[probe].thorough),
  };
}

export const activityJob = jobOf('activity', ['activity']);

/** A job for each probe that indexes serve, and one scan for all the others. `tooCostly` probes get none. */
export function planJobs(question: Question): { jobs: Job[]; tooCostly: ProbeName[] } {
  const probes = (Object.keys(plans) as ProbeName[]).flatMap((name) => {
    const scans = name === 'activity' ? undefined : scansNeeded(name, question);
    return scans ? [{ name, scans }] : [];
  });
  const scannedAnyway = new Set(
    probes.flatMap(({ scans }) => scans.filter(({ large }) => !large).map(({ scope }) => scope.table.oid)),
  );
  const alone: ProbeName[] = [];
  const shared: ProbeName[] = [];
  const tooCostly: ProbeName[] = [];
  for (const { name, scans } of probes) {
    const affordable = scans.every(({ scope }) => scannedAnyway.has(scope.table.oid));
    (scans.length === 0 ? alone : affordable ? shared : tooCostly).push(name);
  }
  const jobs = alone.map((name) => jobOf(name, [name]));
  if (shared.length > 0) jobs.push(jobOf('scan', shared));
  return { jobs: jobs.sort((a, b) => Number(a.thorough) - Number(b.thorough)), tooCostly };
}
