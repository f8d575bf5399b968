import { z } from 'zod';
import { limits } from '@/contract/limits';
import { lostRows, searchProgress } from '@/contract/archive';
import { figure } from '@/contract/figure';
import { operationSummary } from '@/contract/operation';
import { state } from '@/contract/states';
import { download, endpoint, pageOf, paging, reason, text } from './endpoint';
import { coverage, findInput, match } from './find';

const time = z.iso.datetime({ offset: true });

/** Every part that is given must match. The range is on `createdAt`: from is included, to is not. */
const holdFilter = z.object({
  aggregate: text.min(1).nullable().default(null),
  type: text.min(1).nullable().default(null),
  from: time.nullable().default(null),
  to: time.nullable().default(null),
});
export type HoldFilter = z.infer<typeof holdFilter>;

const hold = holdFilter.extend({
  id: z.string(),
  source: z.string(),
  reason: z.string(),
  placedBy: z.string(),
  placedAt: z.string(),
  /** The other source in which it was placed. */
  placedIn: z.string().optional(),
  /** Why it applies here, or keeps more than it names. */
  note: z.string().optional(),
});
export type Hold = z.infer<typeof hold>;

const holdMatches = z.object({
  rows: figure,
  archivedRows: figure,
  /** Says so if it matches no row, or every row. */
  warning: z.string().nullable(),
});
export type HoldMatches = z.infer<typeof holdMatches>;

const policy = z.object({
  /** Names this very policy; an edit changes it. */
  hash: z.string(),
  /** The policy in words. */
  sentences: z.array(z.string()),
  status: z.enum(['awaitingApproval', 'active', 'runAwaitingApproval', 'failing', 'overdue']),
  /** What is wrong, unless it is active. */
  problem: z.string().nullable(),
  approval: z.object({ by: z.string(), at: z.string(), mostRows: z.number() }).nullable(),
  /** Why the caller cannot approve it now; null if they can. */
  approveUnavailable: z.string().nullable(),
  nextRuns: z.array(z.string()),
});
export type Policy = z.infer<typeof policy>;

const retention = z.object({
  source: z.string(),
  policy: policy.nullable(),
  /** The latest purges, by policy or by hand; and the latest that were not empty runs of the policy. */
  runs: z.array(operationSummary),
  /** The latest purge that deleted rows. For a run of the policy, all its states together. */
  lastPurge: z.object({ rows: z.number(), at: z.string() }).optional(),
  /** The policy's purges that found nothing to delete, since the latest other purge. */
  emptyRuns: z.object({ count: z.number(), lastAt: z.string() }).optional(),
  holds: z.array(hold),
});
export type Retention = z.infer<typeof retention>;

/** What the store still has of a source that is no longer in the config. */
const departedSource = z.object({
  source: z.string(),
  holds: z.array(hold),
  hasApprovedPolicy: z.boolean(),
  archivedRows: z.number(),
  openOperations: z.number(),
  nextStep: z.string(),
});
export type DepartedSource = z.infer<typeof departedSource>;

const forecast = z.object({
  /** The run that it is for. */
  runAt: z.string(),
  items: z.array(z.object({ state, rows: figure })),
  /** What an approver should know of that run. Absent if there is nothing. */
  warnings: z.array(z.string()).optional(),
});
export type Forecast = z.infer<typeof forecast>;

const archive = z.object({
  operation: operationSummary,
  rows: z.number(),
  bytes: z.number(),
  expiresAt: z.string().nullable(),
  /** It is past its time, and a hold keeps it. */
  held: z.literal(true).optional(),
});
export type Archive = z.infer<typeof archive>;

const archivedMessage = z.object({
  operation: z.string(),
  archivedAt: z.string(),
  /** That it had when it was archived. */
  state,
  id: z.string(),
  type: z.string().nullable(),
  aggregate: z.string().nullable(),
  createdAt: z.string().nullable(),
  /** Each column's stored text, masked, and cut short if it is long. */
  row: z.record(z.string(), z.string().nullable()),
  /** Where it has the text. None for a filter. */
  matches: z.array(match),
});
export type ArchivedMessage = z.infer<typeof archivedMessage>;

const foundInArchive = z.object({
  items: z.array(archivedMessage),
  ...coverage,
  /** Damaged or missing chunks that may have held a match. */
  lost: z.array(lostRows),
  /** For a filter, from the cursor on. Absent if no chunk had to be read. */
  progress: searchProgress.optional(),
});
export type FoundInArchive = z.infer<typeof foundInArchive>;

const name = text;

export const retentionEndpoints = {
  listRetention: endpoint({
    method: 'GET',
    path: '/retention',
    access: 'viewer',
    summary: "Each source's policy, latest purges and holds",
    input: z.object({}),
    output: z.object({ items: z.array(retention), departed: z.array(departedSource).optional() }),
  }),
  getForecast: endpoint({
    method: 'GET',
    path: '/sources/{name}/retention/forecast',
    access: 'viewer',
    summary: "What the policy's next run would delete, of the rows that are there now",
    input: z.object({ name }),
    output: forecast,
  }),
  approvePolicy: endpoint({
    method: 'POST',
    path: '/sources/{name}/retention/approve',
    access: 'approver',
    summary: 'Approve the policy with this hash, so that it runs on its schedule',
    input: z.strictObject({ name, hash: text, reason: reason.optional() }),
    output: retention,
  }),
  placeHold: endpoint({
    method: 'POST',
    path: '/sources/{name}/holds',
    access: 'operator',
    summary: 'Keep the matching rows, and their archives, from every purge',
    input: z.strictObject({ name, ...holdFilter.shape, reason }),
    output: hold,
  }),
  getHoldMatches: endpoint({
    method: 'GET',
    path: '/sources/{name}/holds/matches',
    access: 'viewer',
    summary: 'How many rows and archived rows a hold matches, or would with this filter',
    input: z.object({
      name,
      hold: z.uuid().optional(),
      aggregate: text.min(1).optional(),
      type: text.min(1).optional(),
      from: time.optional(),
      to: time.optional(),
    }),
    output: holdMatches,
  }),
  liftHold: endpoint({
    method: 'POST',
    path: '/sources/{name}/holds/{id}/lift',
    access: 'approver',
    summary: 'Lift a hold',
    input: z.strictObject({ name, id: z.uuid(), reason }),
    output: z.object({}),
  }),
  listArchives: endpoint({
    method: 'GET',
    path: '/sources/{name}/archives',
    access: 'viewer',
    summary: 'The purges and discards whose rows can be restored, newest first',
    input: z.object({
      name,
      limit: paging.limit,
      cursor: z
        .string()
        .regex(/^\d{1,9}$/, 'is not a cursor of this list')
        .optional(),
    }),
    output: pageOf(archive),
  }),
  findArchived: endpoint({
    method: 'GET',
    path: '/sources/{name}/archives/messages',
    access: 'viewer',
    summary:
      'Archived messages that match a filter, or have a text as an id or in their contents, newest first',
    input: z
      // An id of any length could be looked up in the first release.
      .object({
        ...findInput,
        find: text.trim().min(1).optional(),
        q: text.trim().min(1).optional(),
        limit: paging.limit,
      })
      .refine(({ find, q }) => (find === undefined) !== (q === undefined), {
        path: ['find'],
        error: 'give either `find` or `q`',
      })
      .refine((input) => input.in === 'ids' || !input.find || findInput.find.safeParse(input.find).success, {
        path: ['find'],
        error: `may be ${limits.findLength} characters long at most`,
      }),
    output: foundInArchive,
  }),
  downloadArchive: endpoint({
    method: 'GET',
    path: '/operations/{id}/archive',
    access: 'operator',
    summary: "An operation's before-images as NDJSON, masked",
    input: z.object({ id: z.uuid() }),
    output: download,
  }),
};
