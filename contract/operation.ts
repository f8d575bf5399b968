import { z } from 'zod';
import { recordOf, text } from './api/endpoint';
import { searchProgress } from './archive';
import { columnProblem } from './column-problem';
import { contentFields, shownContentChange } from './content-change';
import { durationText } from './duration';
import { erasureFinds } from './erasure';
import { quality, tally } from './figure';
import { sourceEvents } from './incarnation';
import { operationKind, undoKinds } from './kinds';
import { limits } from './limits';
import { purgedPartition } from './partitions';
import { state } from './states';
import { expectedSpeed, speed } from './speed';

export const operationStatus = z.enum([
  'previewing',
  'previewed',
  'awaitingApproval',
  'running',
  'paused',
  'completed',
  'rejected',
  'expired',
  'cancelled',
  'failed',
]);
export type OperationStatus = z.infer<typeof operationStatus>;

/** What came of an operation, where its status says only how the console's own work went. */
export const operationResult = z.enum(['waiting', 'succeeded', 'partial', 'failed', 'empty']);
export type OperationResult = z.infer<typeof operationResult>;

/** Why a run paused itself. */
export const stops = ['canary', 'deadAgain', 'rowErrors', 'sourceEvent', 'storeRestored'] as const;
export type Stop = (typeof stops)[number];

/** Every part that is given must hold. */
export const selection = z.strictObject({
  /** Default: dead, or sent for a purge. */
  state: state.optional(),
  ids: z.array(text).min(1).max(limits.selectedIds).optional(),
  q: text.optional(),
  cause: text.optional(),
  /** Rows with any of these causes. */
  causes: z.array(text).min(1).max(limits.selectedCauses).optional(),
  olderThan: durationText.optional(),
  /** For a replay of sent rows: takes those in the archive too. */
  archived: z.boolean().optional(),
  /** The operation that a restore or a recall undoes. Without it, a restore takes the rows of every purge in `state`. */
  operation: z.uuid().optional(),
  /** For rows from the archive: what the table now calls an archived column, or null to give its values up. */
  columns: recordOf(text.min(1), text.min(1).nullable(), limits.namedColumns).optional(),
  /** For rows from the archive: columns of the table, each with its present type, which may change their archived values. */
  convert: recordOf(text.min(1), text.min(1), limits.namedColumns).optional(),
  /** Rows from an operation's receipt: delivered ones that an inbox lacks, or those that were rolled back. */
  receipt: z.strictObject({ operation: z.uuid(), rows: z.enum(['unconsumed', 'rolledBack']) }).optional(),
  /** Leaves out rows whose aggregate has a newer event that is already sent. */
  leaveOutOvertaken: z.boolean().optional(),
  /** For a purge of sent rows: leaves out those that an inbox of the source lacks. */
  keepUnconsumed: z.boolean().optional(),
});
export type Selection = z.infer<typeof selection>;

/** The ids of the causes that a selection is limited to, if it is. */
export function selectedCauses({ cause, causes }: Selection): string[] | undefined {
  return cause === undefined ? causes : [cause];
}

const counts = z.object({
  selected: z.number(),
  applied: z.number(),
  skipped: z.number(),
  unknown: z.number(),
});

export type Tally = z.infer<typeof tally>;

const previewWarning = z.object({
  code: z.enum([
    'overtaken',
    'replayed-before',
    'in-other-operation',
    'relay-stopped',
    'replay-ignored',
    'triggers',
    'missing-privileges',
    'duplicates',
    'no-archive',
    'publishes-again',
    'estimate',
    'held',
    'unconsumed',
    'mapping',
    'columns',
    'archive-damaged',
    'archived',
    'maybe-sent',
    'times-from-1970',
    'masked-change',
    'undelivered',
    'cancels-others',
    'drops-partitions',
    'missing-partitions',
    'members-left-out',
  ]),
  message: z.string(),
  count: z.number().optional(),
  /** The statements with which the message ends, for the table's owner to run. */
  sql: z.string().optional(),
});
export type PreviewWarning = z.infer<typeof previewWarning>;

/** A text before and after, masked. Long stretches that stay the same are cut down to `…`. */
const diff = z.object({
  field: z.enum(contentFields),
  parts: z.array(z.object({ type: z.enum(['same', 'removed', 'added']), text: z.string() })),
});
export type Diff = z.infer<typeof diff>;

const sample = z.object({
  id: z.string(),
  type: z.string().nullable(),
  /** One line on what happens to the row, such as "Deleted, with a copy in the archive". */
  effect: z.string(),
  /** Null is SQL's NULL. A row that is deleted has no `after`, and one that is put back no `before`. */
  changes: z.array(
    z.object({ column: z.string(), before: z.string().nullish(), after: z.string().nullish() }),
  ),
  /** For an edit or a correction. */
  diffs: z.array(diff).optional(),
});
export type Sample = z.infer<typeof sample>;

const preview = z.object({
  at: z.string(),
  /** Of `counts.selected`. */
  quality,
  /** The absolute time that `olderThan` came to. */
  cutoff: z.string().nullable(),
  oldest: z.string().nullable(),
  newest: z.string().nullable(),
  byType: tally,
  byCause: tally,
  byAge: tally,
  /** Rows that were asked for and are not selected, by reason. */
  leftOut: tally,
  /** For a resend with `archived`: how many of the selected rows are in the archive alone. */
  fromArchive: z.number().optional(),
  /** The first of those that the change does not fit. */
  misfits: z.array(z.object({ id: z.string(), reason: z.string() })).optional(),
  samples: z.array(sample),
  /** For an erasure: where the selected rows are. */
  erasure: erasureFinds.optional(),
  /** The change itself, without the statements' guards and bookkeeping. */
  change: z.string().optional(),
  /** The statements that each batch runs. */
  sql: z.array(z.string()),
  warnings: z.array(previewWarning),
  /** Steps for the table's owner, which the console never takes itself. */
  advice: z.array(z.object({ title: z.string(), text: z.string(), sql: z.string().nullable() })),
  /** What a submit uses when it names no pace. */
  suggestedPace: z.object({ rowsPerSecond: z.number().nullable(), canary: z.number() }),
  /** The canary that the form proposes. */
  proposedCanary: z.number().optional(),
  /** At the suggested pace. */
  expectedSeconds: z.number(),
  /** With no limit on the pace. */
  expectedSpeed: expectedSpeed.optional(),
  expectedWalBytes: z.number().nullable(),
  expectedArchiveBytes: z.number().nullable(),
});
export type Preview = z.infer<typeof preview>;

const signature = z.object({ by: z.string(), at: z.string(), reason: z.string().nullable() });
export type Signature = z.infer<typeof signature>;

export const operationSummary = z.object({
  id: z.string(),
  source: z.string(),
  /** For what an operation on a group does in one member: the id of that operation. */
  partOf: z.string().optional(),
  kind: operationKind,
  /** The state of the selected rows. An erasure takes every state, and has `discarded` here. */
  state,
  status: operationStatus,
  /** Why it is paused, waiting, failed or over early. */
  statusReason: z.string().nullable(),
  /** Null before the start, and for a replay that ended before outcomes were stored. */
  result: operationResult.nullable(),
  /** Why it paused itself, until it is resumed. */
  stop: z.enum(stops).nullable(),
  /** It did not work, or was rejected, and nobody has acknowledged that or taken its rows again. */
  unacknowledged: z.boolean(),
  counts,
  /** Of `counts.skipped`: rows that the run never reached, and changes that the source confirmed and then lost. */
  notRun: z.number(),
  rolledBack: z.number(),
  /** Of `counts.applied`: rows that are known to have got through, and rows that are known not to have. */
  delivered: z.number(),
  undelivered: z.number(),
  /** The latest failover, restore or rewrite of its source. One that lost nothing does not replace one that did. */
  sourceEvent: z.object({ type: z.enum(sourceEvents), at: z.string() }).nullable(),
  select: selection,
  requestedBy: z.string(),
  reason: z.string().nullable(),
  createdAt: z.string(),
  submittedAt: z.string().nullable(),
  startedAt: z.string().nullable(),
  finishedAt: z.string().nullable(),
  expiresAt: z.string().nullable(),
  approvals: z.array(signature),
  approvalsNeeded: z.number(),
  brokenGlass: signature.extend({ review: signature.nullable() }).nullable(),
});
export type OperationSummary = z.infer<typeof operationSummary>;

export const decisions = [
  'submit',
  'approve',
  'reject',
  'breakGlass',
  'review',
  'pause',
  'resume',
  'pace',
  'cancel',
  'acknowledge',
] as const;
export type Decision = (typeof decisions)[number];

const part = operationSummary
  .pick({
    id: true,
    status: true,
    statusReason: true,
    result: true,
    counts: true,
    delivered: true,
    undelivered: true,
  })
  .extend({
    member: z.string(),
    /** Its dry run failed, so the approval is not for it. */
    isLeftOut: z.boolean(),
  });
export type Part = z.infer<typeof part>;

export const operation = operationSummary.extend({
  /** On a group: the part of each member. Those that have no rows to change are left out once it starts. */
  members: z.array(part).optional(),
  preview: preview.nullable(),
  /** How far its dry run has read the archive. Null if it has read none. */
  archiveProgress: searchProgress.nullable(),
  /** The columns over which the dry run of a restore or a recall failed. */
  columnProblems: z.array(columnProblem),
  /** Null unless it is an edit or a correction. */
  change: shownContentChange.nullable(),
  /** The filter of an erasure that has not ended, unmasked. Only its requester and approvers get it. */
  unmaskedFilter: z.string().optional(),
  /** Those that a purge drops, or would have, in a source with `purge.dropPartitions`. */
  partitions: z.array(purgedPartition),
  /** What dropping them has given back to the disk. Deleting rows gives nothing back. */
  freedBytes: z.number(),
  archive: z.boolean(),
  rowsPerSecond: z.number().nullable(),
  /** As last measured. On a group, that of the member which ran last. */
  speed: speed.nullable(),
  canary: z.number(),
  /** The decisions that its status allows, each with the reason why the caller may not take it, or null. */
  decisions: z.partialRecord(z.enum(decisions), z.string().nullable()),
  /** How it can be undone; `unavailable` is the reason why it cannot be now. */
  undo: z.object({ kind: z.enum(undoKinds), unavailable: z.string().nullable() }).nullable(),
});
export type Operation = z.infer<typeof operation>;

export const resultLabels: Record<OperationResult, string> = {
  waiting: 'Awaiting delivery',
  succeeded: 'Succeeded',
  partial: 'Partly succeeded',
  failed: 'Failed',
  empty: 'Changed nothing',
};
