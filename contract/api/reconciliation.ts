import { z } from 'zod';
import { figure } from '@/contract/figure';
import { alertSeverity } from './alerts';
import { endpoint, numberedPaging, pageOf, text } from './endpoint';

const percentiles = z.object({ p50: z.number(), p95: z.number(), p99: z.number() });
export type Percentiles = z.infer<typeof percentiles>;

const inboxReport = z.object({
  name: z.string(),
  table: z.string(),
  /** Why the latest reading failed. */
  problem: z.string().nullable(),
  /** Messages that were sent, and are not in the inbox after its grace. */
  unconsumed: figure,
  /** The span of sending times that has been compared. `from` is null where it reaches back to the first. */
  from: z.string().nullable(),
  through: z.string().nullable(),
  /** Seconds, over the messages that were compared last. */
  writeToPublish: percentiles.nullable(),
  publishToConsume: percentiles.nullable(),
});
export type InboxReport = z.infer<typeof inboxReport>;

const checkReport = z.object({
  name: z.string(),
  description: z.string().nullable(),
  severity: alertSeverity,
  problem: z.string().nullable(),
  violations: figure,
  /** The first violations, masked. */
  columns: z.array(z.string()),
  rows: z.array(z.array(z.string().nullable())),
});
export type CheckReport = z.infer<typeof checkReport>;

const unconsumedMessage = z.object({
  id: z.string(),
  type: z.string().nullable(),
  sentAt: z.string(),
  /** A purge has taken its row. An archived one can be restored, and then resent. */
  removed: z.object({ as: z.enum(['archived', 'purged']), operation: z.string() }).optional(),
  /** The latest replay that resent it. */
  resent: z.object({ at: z.string(), operation: z.string() }).optional(),
});
export type UnconsumedMessage = z.infer<typeof unconsumedMessage>;

export const reconciliationEndpoints = {
  getReconciliation: endpoint({
    method: 'GET',
    path: '/sources/{name}/reconciliation',
    access: 'viewer',
    summary: "What a source's inboxes and checks showed when they were last read",
    input: z.object({ name: text }),
    output: z.object({ inboxes: z.array(inboxReport), checks: z.array(checkReport) }),
  }),
  listUnconsumed: endpoint({
    method: 'GET',
    path: '/sources/{name}/unconsumed',
    access: 'viewer',
    summary: 'Messages that were sent and are not in this inbox, oldest first',
    input: z.object({
      name: text,
      inbox: text,
      ...numberedPaging,
    }),
    output: pageOf(unconsumedMessage),
  }),
};
