import { z } from 'zod';
import { day, duration } from '@/contract/duration';
import { download, endpoint, reason, text } from './endpoint';

export const alertSeverity = z.enum(['critical', 'warning']);

/** A rule that fires, a request for approval, a run that paused itself, broken glass, and an operation that did not work. */
export const noticeKinds = ['alert', 'request', 'pause', 'glass', 'result'] as const;
export const noticeKind = z.enum(noticeKinds);
export type NoticeKind = z.infer<typeof noticeKind>;

const alert = z.object({
  id: z.string(),
  source: z.string(),
  rule: z.string(),
  severity: alertSeverity,
  /** Pending until its condition has held for the rule's `for`. */
  status: z.enum(['pending', 'firing', 'silenced']),
  message: z.string(),
  /** The page that shows it. */
  path: z.string(),
  since: z.string(),
});
export type Alert = z.infer<typeof alert>;

export const pastAlert = alert.omit({ status: true }).extend({
  firedAt: z.string(),
  /** Both are null while it fires. */
  resolvedAt: z.string().nullable(),
  resolution: z.string().nullable(),
  /** No receiver was told of it. */
  wasSilenced: z.boolean(),
});
export type PastAlert = z.infer<typeof pastAlert>;

const silence = z.object({
  id: z.string(),
  source: z.string(),
  rule: z.string().nullable(),
  until: z.string(),
  reason: z.string(),
  by: z.string(),
});
export type Silence = z.infer<typeof silence>;

const receiverStatus = z.object({
  name: z.string(),
  type: z.enum(['slack', 'pagerDuty', 'webhook']),
  /** Notices that it has not yet accepted, and why the first of them failed. */
  waiting: z.number(),
  problem: z.string().nullable(),
  /** The last notice that it did not accept. */
  lastFailure: z
    .object({
      at: z.string(),
      problem: z.string(),
      /** The start of what it answered. It can quote a notice, so only an admin of all sources is shown it. */
      answer: z.string().nullable(),
      /** When it first accepted a notice again. */
      recoveredAt: z.string().nullable(),
    })
    .nullable(),
});
export type ReceiverStatus = z.infer<typeof receiverStatus>;

export const alertEndpoints = {
  listAlerts: endpoint({
    method: 'GET',
    path: '/alerts',
    access: 'viewer',
    summary: 'Alerts that are pending, firing or lately resolved, with the silences, rules and receivers',
    input: z.object({}),
    output: z.object({
      items: z.array(alert),
      /** The latest that were resolved, newest first. */
      resolved: z.array(pastAlert),
      silences: z.array(silence),
      rules: z.array(z.object({ name: z.string(), severity: alertSeverity, sentence: z.string() })),
      receivers: z.array(receiverStatus),
    }),
  }),
  startSilence: endpoint({
    method: 'POST',
    path: '/sources/{name}/silences',
    access: 'operator',
    summary: "Keep a source's alerts, or those of one rule, from being sent for a while",
    input: z.strictObject({
      name: text,
      rule: text.nullable().default(null),
      for: duration.refine((value) => value > 0 && value <= 30 * day, 'expected no more than 30 days'),
      reason,
    }),
    output: silence,
  }),
  endSilence: endpoint({
    method: 'POST',
    path: '/sources/{name}/silences/{id}/end',
    access: 'operator',
    summary: 'End a silence early',
    input: z.strictObject({ name: text, id: z.uuid() }),
    output: z.object({}),
  }),
  testReceiver: endpoint({
    method: 'POST',
    path: '/receivers/{receiver}/test',
    access: 'admin',
    allSources: true,
    summary: 'Send a receiver a test notice and its resolution, and get its answer',
    input: z.strictObject({ receiver: text }),
    output: z.object({
      accepted: z.boolean(),
      problem: z.string().nullable(),
      answer: z.string().nullable(),
    }),
  }),
  getMetrics: endpoint({
    method: 'GET',
    path: '/metrics',
    access: 'viewer',
    summary: "The stored readings in Prometheus's text format; also at /metrics",
    input: z.object({}),
    output: download,
  }),
};
