import { bigint, boolean, index, integer, jsonb, pgTable, text, uuid } from 'drizzle-orm/pg-core';
import type { Alert, NoticeKind } from '@/contract/api/alerts';
import type { Figure } from '@/contract/figure';
import type { Verdict } from '@/contract/health';
import type { OperationResult } from '@/contract/operation';
import { instant } from '@/db/columns';
import { sourceIdColumn } from './sources';

/** Something that people should hear of, for as long as it holds. */
export interface Condition extends Pick<Alert, 'source' | 'severity' | 'message' | 'path'> {
  kind: NoticeKind;
  /** Null unless the kind is `alert`. */
  rule: string | null;
  title: string;
  /** Of the operation that it is about, once that has started. */
  result?: OperationResult;
  /** For a rule on a figure, its highest value since the alert began. */
  peak?: number;
  /** Of its source when it was announced, so that whoever heard of it also hears of its end. */
  labels?: Record<string, string>;
  /** If its source is a member. */
  group?: string;
  /** For a group: its worst members. */
  members?: string[];
  /** For a group's finding: every member that has had it since the alert began. Each must show that it is over. */
  raisedIn?: string[];
}

type Amount = Pick<Figure, 'value' | 'quality'>;

/** What depends on a request. It has no free text of a finding, which can quote a row's id or error. */
export interface Stakes {
  rows: number;
  waitedSeconds: number;
  expiresAt: string | null;
  /** For a group: how many members have rows in it, and those with the most. */
  members?: { count: number; largest: string[] };
  /** Absent if no replica has the source. `findings` are codes. */
  health?: {
    verdict: Verdict['level'];
    findings: string[];
    backlog: Amount;
    dead: Amount;
    oldestAgeSeconds: Amount;
  };
  /** All of the above, in words. */
  summary: string;
}

/** What a receiver is told. `alertId` is the same when it fires and when it is resolved. */
export interface Notice extends Omit<Condition, 'path' | 'peak' | 'raisedIn'> {
  alertId: string;
  status: 'firing' | 'resolved';
  link: string;
  /** These three are for a request that waits. */
  stakes?: Stakes;
  /** How many notices of it this receiver has had before. */
  repeat?: number;
  escalated?: true;
  at: string;
}

export interface Told {
  at: string;
  severity: Alert['severity'];
  /** How many notices came before this one. */
  repeat: number;
  escalated: boolean;
}

/** The conditions that hold now. */
export const alerts = pgTable('alerts', {
  key: text().primaryKey(),
  id: uuid().notNull().defaultRandom(),
  condition: jsonb().$type<Condition>().notNull(),
  since: instant().notNull(),
  firing: boolean().notNull().default(false),
  /** Null while it is pending, and if the first release fired it. */
  firedAt: instant(),
  /** Receivers were told, and so will be told when it is resolved. */
  announced: boolean().notNull().default(false),
  /** For a request: the last notice to each receiver. Null if the first release announced it. */
  told: jsonb().$type<Record<string, Told>>(),
});

/** The alerts of rules that fired and were resolved. */
export const resolvedAlerts = pgTable(
  'resolved_alerts',
  {
    id: uuid().primaryKey(),
    sourceId: sourceIdColumn().notNull(),
    /** As it last was, with the sentence that resolved it. */
    condition: jsonb().$type<Condition & { resolution: string }>().notNull(),
    since: instant().notNull(),
    firedAt: instant().notNull(),
    resolvedAt: instant().notNull(),
    /** False if it was silenced throughout. */
    announced: boolean().notNull(),
  },
  (table) => [index().on(table.resolvedAt)],
);

export const silences = pgTable('silences', {
  id: uuid().primaryKey().defaultRandom(),
  sourceId: sourceIdColumn().notNull(),
  /** Null for every rule. */
  rule: text(),
  until: instant().notNull(),
  reason: text().notNull(),
  by: text().notNull(),
});

/** Our own outbox: written with the change of the alert, and deleted when the receiver has accepted it. */
export const notices = pgTable(
  'notices',
  {
    sequence: bigint({ mode: 'number' }).primaryKey().generatedAlwaysAsIdentity(),
    receiver: text().notNull(),
    notice: jsonb().$type<Notice>().notNull(),
    attempts: integer().notNull().default(0),
    dueAt: instant().notNull(),
    problem: text(),
  },
  (table) => [index().on(table.receiver, table.sequence)],
);

/** The last notice that each receiver did not accept. */
export const receiverFailures = pgTable('receiver_failures', {
  receiver: text().primaryKey(),
  at: instant().notNull(),
  problem: text().notNull(),
  /** The start of the response's body. */
  answer: text(),
  /** When it first accepted a notice again. */
  recoveredAt: instant(),
});
