import { z } from 'zod';
import { figure } from '@/contract/figure';
import { unfinished } from '@/contract/member-names';
import { causes, message, messageSummary, timeline } from '@/contract/message';
import { role } from '@/contract/roles';
import { type State, state } from '@/contract/states';
import { download, endpoint, pageOf, paging, reason, text } from './endpoint';
import { coverage, findInput, match } from './find';

const selection = z.object({
  name: text,
  /** Default: every row, whatever its state. */
  state: state.optional(),
  q: text.optional(),
  cause: text.optional(),
});

/** `state` tells rows of different tables apart. A message that has left that state is still found. */
const oneMessage = z.object({ name: text, id: text, state: state.optional() });

const jsonIds = text
  .transform((json, context): unknown => {
    try {
      return JSON.parse(json);
    } catch {
      context.addIssue('expected a JSON array of ids');
      return z.NEVER;
    }
  })
  .pipe(z.array(text).min(1));

const messagePage = pageOf(messageSummary).extend({
  /** By key where the table has no creation time, or cannot be sorted by it cheaply. */
  orderedBy: z.enum(['createdAt', 'key']),
  /** Set when time ran out before the page was full: `nextCursor` goes on from there. */
  searched: z.object({ rows: z.number(), upTo: z.string().nullable() }).nullable(),
  /** Where the filter is an id: the messages with that id in other states. */
  elsewhere: z.array(messageSummary),
  /** For a group. The rows of these members may come on a later page, out of order. */
  unfinished: z.array(unfinished).optional(),
  /** When it was read. */
  at: z.string(),
});
export type MessagePage = z.infer<typeof messagePage>;

const foundMessages = z.object({
  items: z.array(messageSummary.extend({ matches: z.array(match) })),
  ...coverage,
  /** For a group. */
  unfinished: z.array(unfinished).optional(),
});
export type FoundMessages = z.infer<typeof foundMessages>;

const messageView = z.object({
  /** `unavailable` is the reason why a state cannot be listed. */
  states: z.array(z.object({ state, unavailable: z.string().nullable() })),
  /** The mapped columns. */
  fields: z.array(z.string()),
  /** The least role that may reveal a message; null if nobody may. */
  revealRole: role.nullable(),
});
export type MessageView = z.infer<typeof messageView>;

/** The state that the list opens with. */
export function firstState({ states: known }: MessageView): State | undefined {
  return (['dead', 'pending'] as const).find((wanted) =>
    known.some(({ state, unavailable }) => state === wanted && !unavailable),
  );
}

const suggestions = z.object({ types: z.array(z.string()), paths: z.array(z.string()) });
export type Suggestions = z.infer<typeof suggestions>;

export const messageEndpoints = {
  getMessageView: endpoint({
    method: 'GET',
    path: '/sources/{name}/message-view',
    access: 'viewer',
    summary: 'Which states and fields a source’s messages have',
    input: z.object({ name: text }),
    output: messageView,
  }),
  listMessages: endpoint({
    method: 'GET',
    path: '/sources/{name}/messages',
    access: 'viewer',
    summary: 'Messages: undelivered ones oldest first, others newest first',
    input: selection.extend({ direction: z.enum(['ascending', 'descending']).optional(), ...paging }),
    output: messagePage,
  }),
  findMessages: endpoint({
    method: 'GET',
    path: '/sources/{name}/message-matches',
    access: 'viewer',
    summary: 'Messages in any state that have a text as an id or in their contents, and where',
    input: z.object(findInput),
    output: foundMessages,
  }),
  countMessages: endpoint({
    method: 'GET',
    path: '/sources/{name}/message-count',
    access: 'viewer',
    summary: 'How many messages match',
    input: selection.omit({ cause: true }),
    output: figure,
  }),
  exportMessages: endpoint({
    method: 'GET',
    path: '/sources/{name}/message-export',
    access: 'viewer',
    summary: 'The matching messages with all their columns, masked',
    input: selection.extend({ ids: jsonIds.optional(), format: z.enum(['ndjson', 'csv']).default('ndjson') }),
    output: download,
  }),
  suggestFilters: endpoint({
    method: 'GET',
    path: '/sources/{name}/filter-suggestions',
    access: 'viewer',
    summary: 'Types and JSON paths seen in a sample of messages',
    input: selection.pick({ name: true, state: true }),
    output: suggestions,
  }),
  listCauses: endpoint({
    method: 'GET',
    path: '/sources/{name}/causes',
    access: 'viewer',
    summary: 'Dead or retrying messages, grouped by what went wrong',
    input: z.object({
      name: text,
      state: z.enum(['dead', 'retrying']).default('dead'),
      q: text.optional(),
      /** Read again, unless the stored reading is from this time or later. */
      since: z.iso.datetime({ offset: true }).optional(),
    }),
    output: causes,
  }),
  getMessage: endpoint({
    method: 'GET',
    path: '/sources/{name}/messages/{id}',
    access: 'viewer',
    summary: 'One message with its exact payload, masked',
    input: oneMessage,
    output: message,
  }),
  downloadPayload: endpoint({
    method: 'GET',
    path: '/sources/{name}/messages/{id}/payload',
    access: 'viewer',
    summary: 'A message’s whole payload, masked',
    input: oneMessage,
    output: download,
  }),
  getTimeline: endpoint({
    method: 'GET',
    path: '/sources/{name}/messages/{id}/timeline',
    access: 'viewer',
    summary: 'The messages of the same aggregate, and which holds up which',
    input: oneMessage,
    output: timeline,
  }),
  revealMessage: endpoint({
    method: 'POST',
    path: '/sources/{name}/messages/{id}/reveal',
    access: 'operator',
    summary: 'One message without its masking; audited',
    input: oneMessage.extend({ reason }),
    output: message,
  }),
};

/** The state, if its rows have errors to be grouped into causes. */
export function stateWithCauses(
  view: MessageView,
  state: State | undefined,
): 'dead' | 'retrying' | undefined {
  return (state === 'dead' || state === 'retrying') && view.fields.includes('error') ? state : undefined;
}
