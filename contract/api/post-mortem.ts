import { z } from 'zod';
import { day } from '@/contract/duration';
import { figure } from '@/contract/figure';
import { history, severities } from '@/contract/health';
import { limits } from '@/contract/limits';
import { operationSummary } from '@/contract/operation';
import { pastAlert } from './alerts';
import { download, endpoint, text } from './endpoint';

const pastFinding = z.object({
  source: z.string(),
  code: z.string(),
  /** Its worst, and the last message that it had then. */
  severity: z.enum(severities),
  message: z.string(),
  /** When its cause began, as far as the first reading showed. */
  beganAt: z.string(),
  firstSeenAt: z.string(),
  lastSeenAt: z.string(),
  /** The latest reading has it. */
  isOpen: z.boolean(),
});
export type PastFinding = z.infer<typeof pastFinding>;

/** In seconds. */
const span = figure.extend({
  /** What it was measured between, or why it is not known. */
  note: z.string(),
});
export type Span = z.infer<typeof span>;

const sourceAccount = z.object({
  source: z.string(),
  history,
  /** The highest in the range, each with the start of its step as `at`. */
  peaks: z.object({ backlog: figure, dead: figure }),
  times: z.object({ detect: span, approve: span, drain: span }),
  /** Largest first. */
  causes: z.array(
    z.object({
      template: z.string(),
      /** Rows that the requested operations selected. One that two of them took counts twice. */
      selected: z.number(),
      /** Null if the source cannot be read. */
      deadNow: z.number().nullable(),
    }),
  ),
});
export type SourceAccount = z.infer<typeof sourceAccount>;

const postMortem = z.object({
  from: z.string(),
  to: z.string(),
  /** When it was put together. */
  at: z.string(),
  sources: z.array(sourceAccount),
  /** Each of these three is in the order of time. */
  findings: z.array(pastFinding),
  alerts: z.array(pastAlert),
  operations: z.array(operationSummary),
  /** What it leaves out. */
  gaps: z.array(z.string()),
});
export type PostMortem = z.infer<typeof postMortem>;

const time = z.iso.datetime({ offset: true });
const input = z
  .object({
    /** Names, with commas between them. */
    sources: text.min(1, 'name at least one source').max(4000),
    from: time,
    /** Default: now. */
    to: time.optional(),
  })
  .refine(({ from, to }) => to === undefined || Date.parse(from) < Date.parse(to), {
    path: ['from'],
    error: 'must be before `to`',
  })
  .refine(({ sources }) => sources.split(',').length <= limits.postMortemSources, {
    path: ['sources'],
    error: `expected at most ${limits.postMortemSources} sources`,
  });

export const longestPostMortemMs = limits.postMortemDays * day;

export const postMortemEndpoints = {
  getPostMortem: endpoint({
    method: 'GET',
    path: '/post-mortem',
    access: 'viewer',
    summary: 'What happened to some sources in a range of time, and what was done about it',
    input,
    output: postMortem,
  }),
  downloadPostMortem: endpoint({
    method: 'GET',
    path: '/post-mortem/download',
    access: 'viewer',
    summary: 'The same as a Markdown file',
    input,
    output: download,
  }),
};
