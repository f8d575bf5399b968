import { undeliveredAfterOf } from '@/contract/config/health';
import type { SourceSettings } from '@/contract/config/source';
import type { Answers, ProbeName } from './health-answers';
import type { MappingChanges } from './mapping-changes';
import type { RowReference } from './row-patterns';

export interface HealthReader {
  /** Runs `work` in one read-only transaction, which a failed statement ends. `timeoutMs` is for each statement. */
  read<T>(work: (session: HealthSession) => Promise<T>, timeoutMs: number): Promise<T>;
  /** Opaque. Sources with the same value can be asked in one `glance`. */
  database(): string;
  /** Undefined until `read` has made a survey, and where a glance would miss what matters. */
  glanceQuestion(): GlanceQuestion | undefined;
  /**
   * Asks several sources of this one's database in one statement. The results are in their order, and stop early if
   * the time runs short. With no question, it only finds out whether the database answers.
   */
  glance(questions: GlanceQuestion[], timeoutMs: number): Promise<GlanceResult[]>;
  mappingChanges: MappingChanges;
}

/** Opaque, and never stored. */
export type GlanceQuestion = object;

/** The pending rows, or those in flight. */
export interface WaitingSummary {
  count: number;
  scheduled: number | null;
  oldestSeconds: number | null;
  longestDueSeconds: number | null;
  /** None has failed or lost its lease, and each is scheduled or has waited for less than `calmMsOf`. */
  isCalm: boolean;
  hasLeases: boolean;
}

/** A reading that costs a small part of a full one. What the mapping or the indexes do not give is null. */
export interface Glance {
  pending: WaitingSummary | null;
  inFlight: WaitingSummary | null;
  dead: Answers['dead'] | null;
  deliveries: Answers['deliveries'] | null;
  arrivals: Answers['arrivals'] | null;
}

export interface GlanceResult {
  /** Null if this source could not be read. */
  glance: Glance | null;
  /** By the server's clock, with planning. */
  costMs: number;
}

/** No finding is about a row that has waited for less. */
export function calmMsOf(thresholds: SourceSettings['thresholds']): number {
  const { stoppedAfter, behindAfter, overdueAfter, blockedAfter, claimTimeout } = thresholds;
  const others = [overdueAfter, blockedAfter, claimTimeout, undeliveredAfterOf(thresholds)];
  return Math.min(behindAfter, stoppedAfter / 2, ...others.map((ms) => ms / 2));
}

export interface HealthSession {
  /** Finds out how each probe would be read, without reading a row. Only `activity` can be asked before it. */
  survey(): Promise<Survey>;
  /** Asks these probes in one statement. */
  ask(probes: ProbeName[], options: ProbeOptions): Promise<ProbeResult>;
}

export const liveStates = ['pending', 'inFlight', 'dead'] as const;
export type LiveState = (typeof liveStates)[number];

export interface Survey {
  /**
   * The tables that each probe would have to scan: none where indexes serve it. A probe is absent if the mapping lacks
   * what it needs. A `large` scan would cost too much for the one rate that it gives.
   */
  scans: Partial<Record<ProbeName, { table: string; large: boolean }[]>>;
  /** An estimate of the server's time for it. */
  costMs: number;
  /** The states whose rows no index finds. */
  unindexed: LiveState[];
  /** What is wrong with a part of the mapping that no figure depends on. */
  mappingProblem: string | null;
  columns: {
    /** The one that tells the states apart, as the mapping writes it. */
    status: string | null;
    /** One that names a job, which suggests that a job sends each row and nothing polls the table. */
    job: string | null;
  };
}

/** Rows of the last reading, to be looked up again: what became of them shows whether the relay is at work. */
export interface Watched {
  due: string[];
  claimed: string[];
  retrying: string[];
  undelivered: RowReference[];
  /** The rows whose errors a finding may quote. */
  quoted: RowReference[];
  /** The id after which the walk through the table goes on; null at its start. */
  walkAfter: string | null;
}

export interface ProbeOptions {
  watched: Watched;
  /** Look at no more than this many rows of each state, or of each scan. */
  bound?: number;
}

export interface ProbeResult {
  answers: Partial<Answers>;
  /** The bound left some rows out. */
  partial: boolean;
  /** By the server's clock, which leaves out the network and any wait for a lock, and with an estimate for planning. */
  costMs: number;
}
