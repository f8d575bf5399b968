import { z } from 'zod';
import { openQuestion } from './open-question';
import { day, hour, minute, second } from './duration';
import { figure, tally } from './figure';
import { operationKind } from './kinds';
import { state } from './states';

export const severities = ['critical', 'warning', 'notice'] as const;

const finding = z.object({
  /** Names a section of the runbook. Any subject may add codes. */
  code: z.string(),
  /** Which check or inbox it is about, where a source can have the code several times. */
  subject: z.string().optional(),
  severity: z.enum(severities),
  /** One sentence, which can stand as the source's verdict. */
  message: z.string(),
  evidence: z.array(z.string()),
  nextStep: z.string(),
  /** When it was first raised, without a break. */
  since: z.string().optional(),
  /** The rows that show it. */
  rows: z.array(z.object({ id: z.string(), state, note: z.string() })).optional(),
  /** A statement for the database's owner. The console never runs it. */
  sql: z.string().optional(),
  /** Settings that would mend the mapping. Each top-level key takes the place of that key under the source. */
  yaml: z.string().optional(),
  /** Operations that would deal with its rows. Each is the `kind` and `select` of a dry run. */
  repairs: z
    .array(z.object({ kind: operationKind, select: z.object({ state, ids: z.array(z.string()) }) }))
    .optional(),
  /** The page of the console on which to take the next step. */
  link: z.object({ label: z.string(), path: z.string() }).optional(),
  /** In a group: the members that have it. The evidence, rows and repairs are those of the first. */
  members: z.object({ count: z.number(), worst: z.array(z.string()) }).optional(),
});
export type Finding = z.infer<typeof finding>;

/** Worst first. */
export const verdictLevels = ['critical', 'warning', 'unknown', 'notice', 'healthy'] as const;
const verdict = z.object({ level: z.enum(verdictLevels), message: z.string() });
export type Verdict = z.infer<typeof verdict>;

const slot = z.object({
  name: z.string(),
  active: z.boolean(),
  /** Log that the relay has not confirmed. Null once the server has removed log that the slot needs. */
  lagBytes: z.number().nullable(),
  retainedBytes: z.number().nullable(),
});
export type Slot = z.infer<typeof slot>;

const values = z.array(z.number().nullable());

const membersSummary = z.object({
  count: z.number(),
  /** Those that cannot be read, or have no recent reading. */
  unread: z.number(),
  levels: z.record(z.enum(verdictLevels), z.number()),
  /** The first few that are not healthy. */
  worst: z.array(z.object({ member: z.string(), level: z.enum(verdictLevels) })),
});
export type MembersSummary = z.infer<typeof membersSummary>;

export const memberHealth = z.object({
  /** As a source, `tenants.t_07`; and within its group, `t_07`. */
  name: z.string(),
  member: z.string(),
  verdict,
  backlog: figure,
  dead: figure,
  dueAgeSeconds: figure,
  findings: z.array(finding.pick({ code: true, subject: true, severity: true })),
});
export type MemberHealth = z.infer<typeof memberHealth>;

export const health = z.object({
  name: z.string(),
  labels: z.record(z.string(), z.string()),
  /** For a member: the name of its group. */
  group: z.string().optional(),
  /** For a group, whose figures are its members' merged. */
  members: membersSummary.optional(),
  /** Null until the first reading. For a group, the oldest of the readings that count. */
  sampledAt: z.string().nullable(),
  /** No sampler has stored a reading lately, so the figures and findings are old. */
  stale: z.boolean(),
  verdict,
  /** Rows that are pending or in flight, less the scheduled ones. Unknown for a WAL relay, which has `wal` instead. */
  backlog: figure,
  dead: figure,
  /** Since the oldest row of the backlog was created. */
  oldestAgeSeconds: figure,
  /** Since the longest-waiting row became due, or was replayed. Findings and alerts use this age. */
  dueAgeSeconds: figure,
  /** The backlog of a relay that reads the log; null for any other. */
  wal: z.object({ lagBytes: figure, slots: z.array(slot) }).nullable(),
  /** Worst first. */
  findings: z.array(finding),
  /** What the readings leave open. It makes the verdict unknown or, if it `isMinor`, a notice. */
  gap: z.object({ reason: z.string(), isMinor: z.boolean() }).optional(),
  /** The last half hour, a value a minute. For a WAL relay `backlog` is its lag. */
  sparklines: z.object({ backlog: values, oldestAgeSeconds: values, dead: values }),
});
export type Health = z.infer<typeof health>;

const healthDetail = z.object({
  figures: z.object({
    pending: figure,
    inFlight: figure,
    scheduled: figure,
    retrying: figure,
    oldestDeadSeconds: figure,
    inPerSecond: figure,
    outPerSecond: figure,
    retriesPerSecond: figure,
    latencyP50Seconds: figure,
    latencyP95Seconds: figure,
    latencyP99Seconds: figure,
    tableBytes: figure,
  }),
  /** `total` says when and how well the rows were counted, or why they were not. */
  backlogByType: z.object({
    total: figure,
    items: z.array(z.object({ type: z.string().nullable(), count: z.number() })),
  }),
  backlogByAge: z.object({ total: figure, items: tally }),
  /** States that no index serves, whose figures come from a scan of the table. */
  unindexed: z.array(state),
});
export type HealthDetail = z.infer<typeof healthDetail>;

export const sourceHealth = health.extend({
  ...healthDetail.shape,
  table: z.string(),
  preset: z.string().nullable(),
  /** Whether the preset has been run against the real library, and not only read from its source. */
  presetRun: z.boolean().nullable(),
  writable: z.boolean(),
  /** What the mapping takes for granted or leaves open. */
  assumptions: z.array(z.string()),
  openQuestions: z.array(openQuestion),
});
export type SourceHealth = z.infer<typeof sourceHealth>;

/** History keeps the highest of these in each step, so that a short peak survives. */
export const peakSeries = [
  'backlog',
  'dead',
  'oldestAgeSeconds',
  'dueAgeSeconds',
  'slotLagBytes',
  'tableBytes',
] as const;
/** And the mean of these. */
export const meanSeries = [
  'inPerSecond',
  'outPerSecond',
  'retriesPerSecond',
  'latencyP50Seconds',
  'latencyP95Seconds',
  'latencyP99Seconds',
] as const;
export const seriesNames = [...peakSeries, ...meanSeries] as const;
export type SeriesName = (typeof seriesNames)[number];

export const historyRanges = ['15m', '1h', '6h', '24h', '7d', '30d'] as const;
export type HistoryRange = (typeof historyRanges)[number];

export const historySpans: Record<HistoryRange, { spanMs: number; stepMs: number }> = {
  '15m': { spanMs: 15 * minute, stepMs: 10 * second },
  '1h': { spanMs: hour, stepMs: minute },
  '6h': { spanMs: 6 * hour, stepMs: minute },
  '24h': { spanMs: day, stepMs: 5 * minute },
  '7d': { spanMs: 7 * day, stepMs: 30 * minute },
  '30d': { spanMs: 30 * day, stepMs: 2 * hour },
};

export const history = z.object({
  stepSeconds: z.number(),
  /** The start of each step, in seconds since 1970. */
  times: z.array(z.number()),
  /** A value for each time; null where nothing was read. */
  series: z.record(z.enum(seriesNames), values),
  /** Some of the values are lower bounds. */
  hasLowerBounds: z.boolean(),
});
export type History = z.infer<typeof history>;

export function sourcePath(name: string, rest = ''): string {
  return `/sources/${encodeURIComponent(name)}${rest}`;
}
