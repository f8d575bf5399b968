import { z } from 'zod';
import { contentChangeInput } from '@/contract/content-change';
import { operationKind } from '@/contract/kinds';
import { operation, operationStatus, operationSummary, selection } from '@/contract/operation';
import { receipt } from '@/contract/receipt';
import { state } from '@/contract/states';
import { download, endpoint, numberedPaging, pageOf, reason, text } from './endpoint';

const id = z.uuid('is not the id of an operation');
const rowsPerSecond = z.number().positive().max(1_000_000).nullable();
const decision = z.strictObject({ id, reason: reason.optional() });

const capability = z.object({
  kind: operationKind,
  state,
  /** Why it cannot be done; null if it can. */
  unavailable: z.string().nullable(),
  /** The config and the grant that would make it possible. */
  yaml: z.string().nullable(),
  grant: z.string().nullable(),
});
export type Capability = z.infer<typeof capability>;

const drift = z.object({
  at: z.string(),
  /** Selected rows that would still be changed, and those that would now be skipped. */
  unchanged: z.number(),
  changed: z.number(),
  /** Rows that match the selection now and are not part of it. */
  newlyMatching: z.number(),
});
export type Drift = z.infer<typeof drift>;

export const operationEndpoints = {
  listCapabilities: endpoint({
    method: 'GET',
    path: '/sources/{name}/capabilities',
    access: 'viewer',
    summary: 'Which repairs a source allows, and what would enable the others',
    input: z.object({ name: text }),
    output: z.object({ items: z.array(capability) }),
  }),
  listOperations: endpoint({
    method: 'GET',
    path: '/operations',
    access: 'viewer',
    summary: 'Operations, newest first',
    input: z.object({
      source: text.optional(),
      kind: operationKind.optional(),
      status: operationStatus.optional(),
      /** open: awaiting approval, running or paused. attention: the caller can approve it, it is paused, its broken glass is unreviewed, it did not work, or it is the caller's and was rejected. */
      view: z.enum(['all', 'open', 'attention']).default('all'),
      /** With `source`: only those that selected the message with this id. */
      message: text.optional(),
      /** Only the restores or recalls of this operation that were requested. */
      undoes: z.uuid().optional(),
      /** Only those that were running at this time or later. */
      ranSince: z.iso.datetime({ offset: true }).optional(),
      ...numberedPaging,
    }),
    output: pageOf(operationSummary),
  }),
  startOperation: endpoint({
    method: 'POST',
    path: '/operations',
    access: 'operator',
    summary: 'Start a dry run',
    verbatim: [
      ['change', 'patch'],
      ['change', 'headers'],
    ],
    input: z.strictObject({
      source: text,
      kind: operationKind,
      select: selection.default({}),
      /** For an edit or a correction. */
      change: contentChangeInput.optional(),
      /** False only for a purge of sent rows, which then keeps keys alone. */
      archive: z.boolean().default(true),
    }),
    output: operation,
  }),
  getOperation: endpoint({
    method: 'GET',
    path: '/operations/{id}',
    access: 'viewer',
    summary: 'One operation, with its preview and progress',
    input: z.object({ id }),
    output: operation,
  }),
  getDrift: endpoint({
    method: 'GET',
    path: '/operations/{id}/drift',
    access: 'viewer',
    summary: 'What has changed in the source since the dry run',
    input: z.object({ id }),
    output: drift,
  }),
  getReceipt: endpoint({
    method: 'GET',
    path: '/operations/{id}/receipt',
    access: 'viewer',
    summary: 'What became of each selected row',
    input: z.object({ id }),
    output: receipt,
  }),
  downloadReceipt: endpoint({
    method: 'GET',
    path: '/operations/{id}/receipt/download',
    access: 'viewer',
    summary: 'The receipt as CSV, a line for each row, or as Markdown for an incident report',
    input: z.object({ id, format: z.enum(['csv', 'markdown']).default('csv') }),
    output: download,
  }),
  submitOperation: endpoint({
    method: 'POST',
    path: '/operations/{id}/submit',
    access: 'operator',
    summary: "Ask for approval of one's own dry run",
    input: z.strictObject({
      id,
      reason,
      /** The source's name, needed for a purge. */
      confirm: text.optional(),
      rowsPerSecond: rowsPerSecond.optional(),
      canary: z.int().min(0).max(1_000_000).optional(),
    }),
    output: operation,
  }),
  approveOperation: endpoint({
    method: 'POST',
    path: '/operations/{id}/approve',
    access: 'approver',
    summary: "Approve someone else's request",
    input: decision,
    output: operation,
  }),
  rejectOperation: endpoint({
    method: 'POST',
    path: '/operations/{id}/reject',
    access: 'approver',
    summary: "Reject someone else's request",
    input: decision,
    output: operation,
  }),
  breakGlass: endpoint({
    method: 'POST',
    path: '/operations/{id}/break-glass',
    access: 'admin',
    accessSetting: 'breakGlass',
    summary:
      "Run a request at once, without its approvals. The source's `approval.breakGlass` can allow a lesser role",
    input: z.strictObject({ id, reason }),
    output: operation,
  }),
  reviewBrokenGlass: endpoint({
    method: 'POST',
    path: '/operations/{id}/review',
    access: 'approver',
    summary: "Record that someone else's broken glass has been reviewed",
    input: decision,
    output: operation,
  }),
  pauseOperation: endpoint({
    method: 'POST',
    path: '/operations/{id}/pause',
    access: 'operator',
    summary: 'Pause after the current batch',
    input: decision,
    output: operation,
  }),
  resumeOperation: endpoint({
    method: 'POST',
    path: '/operations/{id}/resume',
    access: 'operator',
    summary: 'Go on after a pause',
    input: decision,
    output: operation,
  }),
  paceOperation: endpoint({
    method: 'POST',
    path: '/operations/{id}/pace',
    access: 'operator',
    summary: 'Change the pace; going faster than was approved takes an approver',
    input: z.strictObject({ id, rowsPerSecond }),
    output: operation,
  }),
  acknowledgeOperation: endpoint({
    method: 'POST',
    path: '/operations/{id}/acknowledge',
    access: 'operator',
    summary: 'Record that a failure or a rejection has been seen, so that it needs no more attention',
    input: decision,
    output: operation,
  }),
  cancelOperation: endpoint({
    method: 'POST',
    path: '/operations/{id}/cancel',
    access: 'operator',
    summary: 'Stop for good after the current batch',
    input: decision,
    output: operation,
  }),
};
