import { z } from 'zod';
import { unfinished } from './member-names';
import { state, type State } from './states';

const optionalText = z.string().nullable();

/** Null stands both for an empty column and for one that is not mapped. */
export const messageSummary = z.object({
  /** The key's text, or for a composite key a JSON array of texts. */
  id: z.string(),
  /** Null for a row that is in none of the mapped states. */
  state: state.nullable(),
  type: optionalText,
  aggregate: optionalText,
  attempts: z.number().nullable(),
  createdAt: optionalText,
  dueAt: optionalText,
  finishedAt: optionalText,
  /** The error in one line. */
  errorLine: optionalText,
});
export type MessageSummary = z.infer<typeof messageSummary>;

const valueForm = z.object({
  /** A binary value is `utf8` where it reads as text, and otherwise `hex`, which begins with `\x`. */
  encoding: z.enum(['text', 'utf8', 'hex']),
  /** Of the whole stored value. */
  bytes: z.number(),
  cut: z.boolean(),
});

const shownValue = valueForm.extend({ text: z.string() });
export type ShownValue = z.infer<typeof shownValue>;

export const message = messageSummary.extend({
  messageId: optionalText,
  correlationId: optionalText,
  aggregateType: optionalText,
  sequence: optionalText,
  schemaVersion: optionalText,
  leaseUntil: optionalText,
  /** The stored text; null for SQL's NULL. */
  payload: optionalText,
  payloadForm: valueForm.nullable(),
  headers: shownValue.nullable(),
  error: shownValue.nullable(),
  /** Every column but those shown as payload, headers and error. */
  columns: z.array(z.object({ name: z.string(), type: z.string(), value: shownValue.nullable() })),
  traceUrl: optionalText,
  /** Whether masking has changed anything here. */
  masked: z.boolean(),
});
export type Message = z.infer<typeof message>;

export const timeline = z.object({
  /** The rows around the message, in the aggregate's order, and the row that holds them up. */
  items: z.array(
    messageSummary.extend({
      /** From 1. */
      position: z.number(),
      /** The id of the undelivered row that this one waits behind, where the relay keeps the order. */
      heldBy: optionalText,
      /** How many rows wait behind this one. */
      holds: z.number(),
      /** It is undelivered, and a later row has been sent. */
      overtaken: z.boolean(),
      /** The id of the message that it corrects, and those of its own corrections. */
      corrects: optionalText,
      correctedBy: z.array(z.string()),
    }),
  ),
  total: z.number(),
});
export type Timeline = z.infer<typeof timeline>;

const causeSummary = z.object({
  id: z.string(),
  /** `<*>` stands for what differs from row to row. */
  template: z.string(),
  count: z.number(),
  /** By the rows' `finishedAt`, else their `createdAt`. */
  firstSeen: optionalText,
  lastSeen: optionalText,
  /** Some of its rows have no `finishedAt`, so they may have failed later than `lastSeen`. */
  byCreation: z.boolean(),
  /** The most frequent ones. */
  types: z.array(z.object({ type: z.string(), count: z.number() })),
  example: z.object({ id: z.string(), errorLine: optionalText }),
  /** For a group: how many members have it, and those with the most rows. */
  members: z
    .object({ count: z.number(), largest: z.array(z.object({ member: z.string(), count: z.number() })) })
    .optional(),
});
export type CauseSummary = z.infer<typeof causeSummary>;

export const causes = z.object({
  /** Largest first. */
  items: z.array(causeSummary),
  /** All rows read, those of causes too rare to be listed included. */
  rows: z.number(),
  /** The counts are lower bounds if the reading ran out of time, or met too many causes. */
  quality: z.enum(['exact', 'atLeast']),
  /** For a group. */
  unfinished: z.array(unfinished).optional(),
  at: z.string(),
});
export type Causes = z.infer<typeof causes>;

/** Finished rows are listed newest first, and waiting rows oldest first. */
export function isNewestFirst(listed: State | undefined): boolean {
  return listed === undefined || listed === 'sent' || listed === 'discarded';
}
