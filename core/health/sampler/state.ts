import { createHash } from 'node:crypto';
import type { SourceSettings } from '@/contract/config/source';
import type { LiveState, Survey } from '@/outbox/health';
import type { WaitingRow, Answers, ProbeName } from '@/outbox/health-answers';
import type { UndeliveredRow } from '@/outbox/row-patterns';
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
  /** True if the statement failed, false if it was too costly. */
  failed: boolean;
}

export interface FollowedRow extends WaitingRow {
  /** When it was first seen as it is now. */
  seenAt: number;
  dueAt: number;
  /** When the console last replayed it: null if never, and absent until that has been looked up. */
  replayedAt?: number | null;
}

export interface AgingRow extends UndeliveredRow {
  /** It has been undelivered at least since then. A replay out of another state starts its wait anew. */
  since: number;
  replayedAt: number | null;
  /** For a row with no time: when it was last known not to be there. */
  absentAt: number | null;
}

/** How far the search through the table has come, a stretch at a time. */
export interface Walk {
  /** The id after which it goes on; null at the start. */
  after: string | null;
  /** This pass began at the start, and has met no row in no state. */
  isClear: boolean;
  /** So did the last whole pass, and none has been met since. */
  wasClear: boolean;
  /** Rows with a time from 1970, in this pass and in the last. */
  misdated: { count: number; id: string | null };
  lastMisdated: Walk['misdated'] | null;
}

export interface Point {
  at: number;
  value: number;
}

export interface ReadFailure {
  kind: 'connection' | 'lock' | 'privilege' | 'mapping';
  message: string;
}

/** What the rounds have read, and when each job runs next. `record-round.ts` writes it. */
interface Readings {
  readings: { [Name in ProbeName]?: Answered<Answers[Name]> | Unanswered };
  /** By job. */
  schedules: Record<string, Schedule>;
  /** Why the last round could not read the table. */
  failure: ReadFailure | null;
  mappingProblem: string | null;
  unindexed: LiveState[];
  columns: Survey['columns'];
}

/** What only a comparison of one round with the next can show. `track-changes.ts` writes it. */
interface Changes {
  /** When the first answer came. */
  startedAt: number | null;
  due: FollowedRow[];
  claimed: FollowedRow[];
  /** The longest wait first. */
  undelivered: AgingRow[];
  /** When a reading last listed every row that has no time. */
  undatedListedAt: number | null;
  walk: Walk;
  /** By slot and position: the table's count of inserts as the slot came to rest, and when it first rose after that. */
  resting: Record<string, { seenAt: number; inserted: number; writtenAt: number | null }>;
  /** The relay has shown no sign of work since then. */
  quietSince: number | null;
  /** When it last showed one. `quietSince` can also be just the start of our watch. */
  movedAt?: number;
  /** When `due` and `claimed` were first read. */
  followedSince?: number;
  retriesPerSecond: number | null;
  /** `inserted` and `departed` are running totals by the server's statistics. */
  trends: Record<'backlog' | 'dead' | 'inserted' | 'departed', Point[]>;
  /** When each lasting condition was first seen, since our role may not be told when it began. */
  firstSeen: Record<string, number>;
}

/** All that a source's sampler knows. It is stored as JSON with each reading, so that another replica can take over. */
export interface SamplerState extends Readings, Changes {
  /** A hash of the settings under which it was gathered. A stored state with another hash is ignored. */
  fingerprint: string;
  /** When each current finding was raised, by its code. `assess.ts` writes it. */
  raisedAt: Record<string, number>;
  /** The codes of the findings that the readings show to be absent. Only that resolves their alerts. */
  ruledOut?: string[];
}

/** Raise it when `SamplerState` or a probe's answer changes shape. */
const version = 4;

const fingerprints = new WeakMap<SourceSettings, string>();

function fingerprintOf({ url, ...settings }: SourceSettings): string {
  // The password stays out of the store, even as a hash.
  const database = url.slice(url.lastIndexOf('@') + 1).split('?')[0];
  return createHash('sha256')
    .update(JSON.stringify([version, database, settings]))
    .digest('hex');
}

export function newSamplerState(settings: SourceSettings): SamplerState {
  const fingerprint = fingerprints.get(settings) ?? fingerprintOf(settings);
  fingerprints.set(settings, fingerprint);
  return {
    fingerprint,
    startedAt: null,
    failure: null,
    mappingProblem: null,
    unindexed: [],
    columns: { status: null, job: null },
    readings: {},
    schedules: {},
    due: [],
    claimed: [],
    undelivered: [],
    undatedListedAt: null,
    walk: {
      after: null,
      isClear: true,
      wasClear: false,
      misdated: { count: 0, id: null },
      lastMisdated: null,
    },
    resting: {},
    quietSince: null,
    retriesPerSecond: null,
    trends: { backlog: [], dead: [], inserted: [], departed: [] },
    firstSeen: {},
    raisedAt: {},
  };
}

/** A probe's last answer. While the table cannot be read, none but the server's own activity counts. */
export function answered<Name extends ProbeName>(
  { readings, failure }: SamplerState,
  name: Name,
): Answered<Answers[Name]> | undefined {
  if (failure && !(name === 'activity' && failure.kind === 'lock')) return undefined;
  const reading: Answered<Answers[Name]> | Unanswered | undefined = readings[name];
  return reading && 'answer' in reading ? reading : undefined;
}
