import { z } from 'zod';
import { download, endpoint, numberedPaging, pageOf, text } from './endpoint';

const auditEntry = z.object({
  sequence: z.number(),
  at: z.string(),
  /** An email, `system:<part>` for the console itself, or `nobody`. */
  actor: z.string(),
  /** Subject, a dot, and what happened to it: `operation.approved`. */
  action: z.string(),
  source: z.string().nullable(),
  operation: z.string().nullable(),
  reason: z.string().nullable(),
  detail: z.record(z.string(), z.unknown()),
});
export type AuditEntry = z.infer<typeof auditEntry>;

const verification = z.object({
  entries: z.number(),
  /** Names the last sound entry. Keep it outside the store, and pass it to a later check. */
  head: z.string().nullable(),
  /** The first entry that was altered, removed or reordered. */
  broken: z.object({ sequence: z.number(), problem: z.string() }).nullable(),
});
export type AuditVerification = z.infer<typeof verification>;

const expectedOperation = 'expected an operation’s id, or the start of one';
/** An operation's id, or the start of one, such as the 8 characters that the screens show. */
export const operationIdStart = z.string().regex(/^(?:[0-9a-fA-F]-?){1,32}$/, expectedOperation);

const auditFilter = z.object({
  /** Part of the actor's name. */
  actor: text.optional(),
  /** A whole action, or its subject alone: `operation`. */
  action: text.optional(),
  /** Actions or subjects to leave out, with commas between them: `batch,notice`. */
  except: text.max(200).optional(),
  source: text.optional(),
  operation: z.union([z.uuid(), operationIdStart], expectedOperation).optional(),
  from: z.iso.datetime({ offset: true }).optional(),
  to: z.iso.datetime({ offset: true }).optional(),
});
export type AuditFilter = z.infer<typeof auditFilter>;

const auditHeadText = z
  .string()
  .trim()
  .regex(/^[1-9]\d{0,14}:[0-9a-f]{64}$/, 'expected SEQUENCE:SIGNATURE, as `audit verify` prints it');

export const auditEndpoints = {
  listAudit: endpoint({
    method: 'GET',
    path: '/audit',
    access: 'viewer',
    summary: 'Audit entries, newest first',
    input: auditFilter.extend({
      ...numberedPaging,
    }),
    output: pageOf(auditEntry),
  }),
  exportAudit: endpoint({
    method: 'GET',
    path: '/audit/export',
    access: 'viewer',
    summary: 'Audit entries as a file, oldest first',
    input: auditFilter.extend({ format: z.enum(['ndjson', 'csv']).default('ndjson') }),
    output: download,
  }),
  verifyAudit: endpoint({
    method: 'GET',
    path: '/audit/verification',
    access: 'admin',
    allSources: true,
    summary: 'Check the whole audit chain, and that it still holds a head recorded earlier',
    input: z.object({ head: auditHeadText.optional() }),
    output: verification.extend({
      /** False if the store refused the entry that records this check, as a read-only copy does. */
      recorded: z.boolean(),
    }),
  }),
};
