import {
  bigint,
  boolean,
  doublePrecision,
  index,
  integer,
  json,
  jsonb,
  pgTable,
  primaryKey,
} from 'drizzle-orm/pg-core';
import type { Finding, Health, HealthDetail } from '@/contract/health';
import { instant } from '@/db/columns';
import { sourceIdColumn } from './sources';

/** The part of a source's health that its sampler decides. */
export type HealthSummary = Omit<Health, 'name' | 'labels' | 'sampledAt' | 'stale' | 'verdict'>;

/** The latest reading of each source. A group's is merged from its members', and has them as its `memory`. */
export const healthReadings = pgTable('health_readings', {
  sourceId: sourceIdColumn().primaryKey(),
  sampledAt: instant().notNull(),
  summary: json().$type<HealthSummary>().notNull(),
  detail: json().$type<HealthDetail>().notNull(),
  /** What the sampler remembers, so that another replica goes on with the same trends and the same budget. */
  memory: json().notNull(),
});

/** A "Read now" that the source's sampler has not yet taken up. */
export const readRequests = pgTable('read_requests', { sourceId: sourceIdColumn().primaryKey() });

/** Each reading is folded into one row for each length of step, so that no chart has to aggregate. */
export const healthHistory = pgTable(
  'health_history',
  {
    sourceId: sourceIdColumn().notNull(),
    stepSeconds: integer().notNull(),
    at: instant().notNull(),
    readings: integer().notNull(),
    lowerBound: boolean().notNull(),
    backlog: doublePrecision(),
    dead: doublePrecision(),
    oldestAgeSeconds: doublePrecision(),
    dueAgeSeconds: doublePrecision(),
    slotLagBytes: doublePrecision(),
    tableBytes: doublePrecision(),
    inPerSecond: doublePrecision(),
    outPerSecond: doublePrecision(),
    retriesPerSecond: doublePrecision(),
    latencyP50Seconds: doublePrecision('latency_p50_seconds'),
    latencyP95Seconds: doublePrecision('latency_p95_seconds'),
    latencyP99Seconds: doublePrecision('latency_p99_seconds'),
  },
  (table) => [primaryKey({ columns: [table.sourceId, table.stepSeconds, table.at] })],
);

/** Each stretch of time in which a source had a finding. */
export const findingPeriods = pgTable(
  'finding_periods',
  {
    id: bigint({ mode: 'number' }).primaryKey().generatedAlwaysAsIdentity(),
    sourceId: sourceIdColumn().notNull(),
    /** The latest of its worst severity. */
    finding: jsonb().$type<Pick<Finding, 'code' | 'subject' | 'severity' | 'message'>>().notNull(),
    /** When its cause began, as far as the first reading showed. */
    beganAt: instant().notNull(),
    firstSeenAt: instant().notNull(),
    lastSeenAt: instant().notNull(),
  },
  (table) => [index().on(table.lastSeenAt)],
);
