import { z } from 'zod';
import { endpoint, pageOf, paging, text } from './endpoint';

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
  /** The first entry that was altered, removed or reordered. */
  broken: z.object({ sequence: z.number(), problem: z.string() }).nullable(),
});
export type AuditVerification = z.infer<typeof verification>;

export const auditEndpoints = {
  listAudit: endpoint({
    method: 'GET',
    path: '/audit',
    access: 'viewer',
    summary: 'Audit entries, newest first',
    input: z.object({
      /** Part of the actor's name. */
      actor: text.optional(),
      /** A whole action, or its subject alone: `operation`. */
      action: text.optional(),
      source: text.optional(),
      operation: z.uuid().optional(),
      from: z.iso.datetime({ offset: true }).optional(),
      to: z.iso.datetime({ offset: true }).optional(),
      limit: paging.limit,
      cursor: z
        .string()
        .regex(/^\d{1,15}$/, 'is not a cursor of this list')
        .optional(),
    }),
    output: pageOf(auditEntry),
  }),
  verifyAudit: endpoint({
    method: 'GET',
    path: '/audit/verification',
    access: 'admin',
    summary: 'Check the whole audit chain',
    input: z.object({}),
    output: verification,
  }),
};
