import { createHash } from 'node:crypto';
import type { SourceSettings } from '@/contract/config/source';
import type { WaitingRow } from '@/outbox/postgres/health/age-probes';
import type { Answers, ProbeName } from '@/outbox/postgres/health/read-probes';
import type { LiveState } from '@/outbox/postgres/health/row-sets';
import type { Schedule } from './schedule';

// Every time here is in milliseconds, by the console's clock.

export interface Answered<T> {
  at: number;
  answer: T;
  /** It comes from a bounded read. */
  partial: boolean;
}

interface Unanswered {
  at: number;
  reason: string;
  /** The statement failed, where otherwise it was too costly. */
  failed: boolean;
}

export interface FollowedRow extends WaitingRow {
  /** When it was first seen as it is now. */
  seenAt: number;
  dueAt: number;
}

export interface Point {
  at: number;
  value: number;
}

export interface Failure {
  kind: 'connection' | 'lock' | 'privilege' | 'mapping';
  message: string;
}

/** All that a source's sampler knows. It is plain JSON, and is stored with each reading. */
export interface Memory {
  /** Of the settings under which it was gathered. */
  fingerprint: string;
  startedAt: number | null;
  /** Why the last round could not read the table. */
  failure: Failure | null;
  mappingProblem: string | null;
  unindexed: LiveState[];
  readings: { [Name in ProbeName]?: Answered<Answers[Name]> | Unanswered };
  /** By job. */
  schedules: Record<string, Schedule>;
  due: FollowedRow[];
  claimed: FollowedRow[];
  /** The relay has shown no sign of work since then. */
  quietSince: number | null;
  retriesPerSecond: number | null;
  /** `inserted` and `departed` are running totals by the server's statistics. */
  trends: Record<'backlog' | 'dead' | 'inserted' | 'departed', Point[]>;
  /** When each lasting condition was first seen, since our role may not be told when it began. */
  firstSeen: Record<string, number>;
  /** When each current finding was raised, by its code. */
  raisedAt: Record<string, number>;
}

/** Raise it when `Memory` changes shape. */
const version = 2;

export function newMemory({ url, ...settings }: SourceSettings): Memory {
  // The password stays out of the store, even as a hash.
  const database = url.slice(url.lastIndexOf('@') + 1).split('?')[0];
  return {
    fingerprint: createHash('sha256')
      .update(JSON.stringify([version, database, settings]))
      .digest('hex'),
    startedAt: null,
    failure: null,
    mappingProblem: null,
    unindexed: [],
    readings: {},
    schedules: {},
    due: [],
    claimed: [],
    quietSince: null,
    retriesPerSecond: null,
    trends: { backlog: [], dead: [], inserted: [], departed: [] },
    firstSeen: {},
    raisedAt: {},
  };
}

/** A probe's last answer. While the table cannot be read, none but the server's own activity counts. */
export function answered<Name extends ProbeName>(
  { readings, failure }: Memory,
  name: Name,
): Answered<Answers[Name]> | undefined {
  if (failure && !(name === 'activity' && failure.kind === 'lock')) return undefined;
  const reading: Answered<Answers[Name]> | Unanswered | undefined = readings[name];
  return reading && 'answer' in reading ? reading : undefined;
}
