import { z } from 'zod';
import { operationSummary } from '@/contract/operation';
import { endpoint, reason, text } from './endpoint';

const rule = z.object({
  /** Names this very rule; an edit of it, or of the mapping, changes it. */
  hash: z.string(),
  q: z.string(),
  /** The rule in words. */
  sentences: z.array(z.string()),
  status: z.enum(['awaitingApproval', 'active', 'backingOff', 'failing', 'gaveUp']),
  /** What is wrong, unless it is active. */
  problem: z.string().nullable(),
  approval: z.object({ by: z.string(), at: z.string() }).nullable(),
  /** Why the caller cannot approve it now; null if they can. */
  approveUnavailable: z.string().nullable(),
  /** The matching dead rows when it last looked: those that it may take, and those that it may not. */
  rows: z
    .object({ at: z.string(), ready: z.number(), exhausted: z.number(), outOfOrder: z.number() })
    .nullable(),
  /** The earliest time of its next run. */
  nextRun: z.string().nullable(),
  runs: z.array(operationSummary),
});
export type AutoReplay = z.infer<typeof rule>;

const rules = z.object({ items: z.array(rule) });
const decision = z.strictObject({ name: text, hash: text, reason: reason.optional() });

export const autoReplayEndpoints = {
  listAutoReplay: endpoint({
    method: 'GET',
    path: '/sources/{name}/auto-replay',
    access: 'viewer',
    summary: "The source's rules of automatic replay, with their latest runs",
    input: z.object({ name: text }),
    output: rules,
  }),
  approveAutoReplay: endpoint({
    method: 'POST',
    path: '/sources/{name}/auto-replay/approve',
    access: 'approver',
    summary: 'Approve the rule with this hash, so that it replays rows without asking',
    input: decision,
    output: rules,
  }),
  withdrawAutoReplay: endpoint({
    method: 'POST',
    path: '/sources/{name}/auto-replay/withdraw',
    access: 'operator',
    summary: "Withdraw a rule's approval, and cancel its open run",
    input: decision,
    output: rules,
  }),
};
