import { sql } from 'drizzle-orm';
import {
  bigint,
  boolean,
  doublePrecision,
  index,
  integer,
  jsonb,
  pgTable,
  primaryKey,
  text,
  uniqueIndex,
  uuid,
} from 'drizzle-orm/pg-core';
import type { ChunkProblem, SearchProgress } from '@/contract/archive';
import type { ChangeSummary } from '@/contract/change-summary';
import type { ColumnProblem } from '@/contract/column-problem';
import type { ContentChange } from '@/contract/content-change';
import type { Certificate } from '@/contract/erasure';
import type { Incarnation, SourceEvent } from '@/contract/incarnation';
import type { OperationKind } from '@/contract/kinds';
import type {
  OperationStatus,
  OperationSummary,
  Preview,
  Selection,
  Signature,
  Stop,
} from '@/contract/operation';
import type { PurgedPartition } from '@/contract/partitions';
import type { Outcome, Receipt } from '@/contract/receipt';
import type { Speed } from '@/contract/speed';
import type { State } from '@/contract/states';
import { bytea, instant } from '@/db/columns';
import { sourceIdColumn } from './sources';

export type StoredSignature = Signature & { userId: string };

export type StoredSourceEvent = NonNullable<OperationSummary['sourceEvent']> & {
  /** The last event that may have emptied the table, and the last position that had been applied by then. */
  emptying?: { type: SourceEvent; through: number };
};

export interface StoredPartition extends Omit<PurgedPartition, 'sql'> {
  oid: string;
  checks: string[];
  attachSql: string;
  createSql: string;
  /** Set before the first try, and never cleared while the partition exists. */
  wasDetached?: boolean;
  /** How far its rows have been copied, and what they were when it had just been detached. */
  copy?: { cursor: string | null; lastId: string | null; digest: string };
}

/** What a purge of sent rows is bound to, in place of a frozen set. */
export interface Sweep {
  cutoff: string;
  /** Types that have a cut-off of their own. */
  typeCutoffs: Record<string, string>;
  /** The table's last id at the dry run: nothing beyond it is deleted. */
  lastId: string;
  /** The id up to which the table has been swept. */
  cursor: string | null;
  /** Those that lie before the cut-off, in a source with `purge.dropPartitions`. They go first. */
  partitions?: StoredPartition[];
}

export interface StoredErasure {
  /** How many masked values its filter matches. */
  maskedValues: number;
  /** Archived copies that it has erased: those that were frozen, and those that were made after its dry run. */
  copies: number;
  laterCopies: number;
  certificate?: Certificate;
}

export const operations = pgTable(
  'operations',
  {
    id: uuid().primaryKey().defaultRandom(),
    /** Orders operations, and keeps the keys of their many rows small. */
    number: integer().generatedAlwaysAsIdentity().notNull().unique(),
    sourceId: sourceIdColumn().notNull(),
    /** Its source is a group. It changes no row itself: it has a part for each member, and its counts are their sums. */
    hasParts: boolean().notNull().default(false),
    /** For a part: the operation on the group. */
    parentId: uuid(),
    /** For a part: its parent has taken its last change into account. */
    isSummed: boolean()
      .notNull()
      .default(false)
      .$onUpdate(() => false),
    kind: text().$type<OperationKind>().notNull(),
    state: text().$type<State>().notNull(),
    selection: jsonb().$type<Selection>().notNull(),
    /** For an edit or a correction. It is not masked. */
    change: jsonb().$type<ContentChange>(),
    erasure: jsonb().$type<StoredErasure>(),
    /** An erasure's filter and the words that it looks for, encrypted. Null once it has ended. */
    erasureSecrets: text(),
    archive: boolean().notNull(),
    mappingHash: text().notNull(),
    /** Of the source's host, port and database: a batch can be settled only where it ran. */
    addressHash: text().notNull(),
    /** Of where the driver connects, which the URL's options can change. Null until a replica of this release sees it. */
    connectionHash: text(),
    /** The source's database when its dry run was made, or its batches were last checked. */
    incarnation: jsonb().$type<Incarnation>(),
    sourceEvent: jsonb().$type<StoredSourceEvent>(),
    /** The store that wrote this row. If it is another now, the store is a restored copy, and may lack later batches. */
    storeIdentity: text()
      .notNull()
      .default(sql`store_identity()`),
    /** The retention policy, or the rule of automatic replay, that started it. */
    policyHash: text(),
    /** Names the one attempt at the dry run that may write its rows. */
    dryRunAttempt: uuid(),
    /** How far the dry run has read the archive. */
    archiveProgress: jsonb().$type<SearchProgress>(),
    changeSummary: jsonb('footprint').$type<ChangeSummary>(),
    status: text().$type<OperationStatus>().notNull(),
    statusReason: text(),
    /** The reason is an error that the runner is waiting out. */
    failing: boolean().notNull().default(false),
    pausedItself: boolean().notNull().default(false),
    stop: text().$type<Stop>(),
    preview: jsonb().$type<Preview>(),
    columnProblems: jsonb().$type<ColumnProblem[]>(),
    /** For an undo: the version of the table's columns against which the dry run checked every value. */
    checkedColumns: text(),
    sweep: jsonb().$type<Sweep>(),
    selected: bigint({ mode: 'number' }).notNull().default(0),
    applied: bigint({ mode: 'number' }).notNull().default(0),
    skipped: bigint({ mode: 'number' }).notNull().default(0),
    unknown: bigint({ mode: 'number' }).notNull().default(0),
    /** Parts of `skipped`. */
    notRun: bigint({ mode: 'number' }).notNull().default(0),
    rolledBack: bigint({ mode: 'number' }).notNull().default(0),
    /** Parts of `applied`, for a kind that follows delivery. */
    delivered: bigint({ mode: 'number' }).notNull().default(0),
    undelivered: bigint({ mode: 'number' }).notNull().default(0),
    /** When its rows are next looked up, and when they last were. The first is null unless they are being followed. */
    followAt: instant(),
    followedAt: instant(),
    /** Written when following ends. It outlasts the frozen rows. */
    totals: jsonb().$type<Pick<Receipt, 'outcomes' | 'consumed' | 'lacking'>>(),
    /** It ended before outcomes were stored, so its receipt is read from the source. */
    receiptIsLive: boolean().notNull().default(false),
    /** Its frozen rows have been deleted, under `pruneAfter`. */
    isPruned: boolean().notNull().default(false),
    acknowledgedAt: instant(),
    /** Null when a policy started it. */
    requesterId: text(),
    requestedBy: text().notNull(),
    reason: text(),
    approvals: jsonb().$type<StoredSignature[]>().notNull().default([]),
    approvalsNeeded: integer().notNull(),
    /** It ran under the source's allowance for small operations of its kind, and counts against it. */
    waived: boolean().notNull().default(false),
    brokenGlass: jsonb().$type<StoredSignature>(),
    review: jsonb().$type<StoredSignature>(),
    rowsPerSecond: doublePrecision(),
    approvedRowsPerSecond: doublePrecision(),
    speed: jsonb().$type<Speed>(),
    canary: integer().notNull().default(0),
    canaryPassed: boolean().notNull().default(false),
    /** Rows up to this position no longer count when the replay decides whether to pause itself. */
    acceptedThrough: integer().notNull().default(0),
    /** The runner has work here: a dry run, a run, or a last batch to settle after an early end. */
    needsRunner: boolean().notNull().default(true),
    /** Once its archive has expired: the ids of the holds that kept some of it, so it is read again only when they change. */
    expiredBesides: text(),
    createdAt: instant().notNull(),
    submittedAt: instant(),
    startedAt: instant(),
    finishedAt: instant(),
    expiresAt: instant(),
  },
  (table) => [
    index().on(table.sourceId, table.number),
    index().on(table.status),
    index().on(table.needsRunner),
    index()
      .on(table.followAt)
      .where(sql`follow_at is not null`),
    index().on(table.finishedAt),
    index('parts')
      .on(table.parentId, table.number)
      .where(sql`parent_id is not null`),
    index('changed_parts')
      .on(table.parentId)
      .where(sql`parent_id is not null and not is_summed`),
  ],
);

export type RowStatus = 'waiting' | 'applied' | 'skipped' | 'unknown' | 'rolledBack';
export type InboxAnswer = 'consumed' | 'lacking' | 'notExpected';

/** The frozen selection. It has no foreign key, whose check for each row would double a dry run's time. */
export const operationRows = pgTable(
  'operation_rows',
  {
    operationNumber: integer().notNull(),
    /** From 1, in the order in which the rows are changed. */
    position: integer().notNull(),
    id: text().notNull(),
    /** The row's version in the dry run, as the source gave it. Null binds it to its key and its selection alone. */
    version: text(),
    aggregate: text(),
    /** As stored in the source; it bounds a batch's memory. */
    bytes: integer().notNull().default(0),
    /** For a restore, a recall or an erasure: the batch that holds the row's before-image. */
    originBatchId: bigint({ mode: 'number' }),
    /** For an erasure: the row's place in its change summary's `tables`, and a keyed hash of which message it is. */
    tableIndex: integer(),
    message: text(),
    status: text().$type<RowStatus>().notNull().default('waiting'),
    skipReason: text(),
    /** The id of the row that a move or a copy inserted. */
    newId: text(),
    /** What became of an applied row. Null while it is followed. */
    outcome: text().$type<Outcome>(),
    outcomeDetail: text(),
    /** By inbox. */
    inboxAnswers: jsonb().$type<Record<string, InboxAnswer>>(),
    /** The number of the later operation that took the row. From then on nothing here changes. */
    takenBy: integer(),
  },
  (table) => [
    primaryKey({ columns: [table.operationNumber, table.position] }),
    index().on(table.id),
    index()
      .on(table.newId)
      .where(sql`new_id is not null`),
  ],
);

/** The rows of a `staged` batch are in a detached partition, which has not been dropped yet. */
export type BatchStatus = 'staged' | 'unconfirmed' | 'applied' | 'unknown' | 'rolledBack';

/** Committed before the source commits. A batch that turns out not to have committed is deleted. */
export const batches = pgTable(
  'batches',
  {
    id: bigint({ mode: 'number' }).primaryKey().generatedAlwaysAsIdentity(),
    operationId: uuid()
      .notNull()
      .references(() => operations.id),
    status: text().$type<BatchStatus>().notNull(),
    rowCount: integer().notNull(),
    /** Gzipped JSON: the keys, their old and new versions, and the transaction. */
    record: bytea().notNull(),
    /** What was wrong with its chunk when that was last read. */
    chunkProblem: text().$type<ChunkProblem>(),
    createdAt: instant().notNull(),
  },
  (table) => [
    index().on(table.operationId, table.id),
    index('lost_chunks')
      .on(table.operationId)
      .where(sql`chunk_problem is not null`),
    uniqueIndex('one_unconfirmed_batch')
      .on(table.operationId)
      .where(sql`status = 'unconfirmed'`),
  ],
);
