import type { Answers, ProbeName } from './health-answers';
import type { MappingChanges } from './mapping-changes';
import type { RowReference } from './row-patterns';

export interface HealthReader {
  /** Runs `work` in one read-only transaction, which a failed statement ends. `timeoutMs` is for each statement. */
  read<T>(work: (session: HealthSession) => Promise<T>, timeoutMs: number): Promise<T>;
  mappingChanges: MappingChanges;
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
  /** By the server's clock, which leaves out the network and any wait for a lock. */
  costMs: number;
}
