import { z } from 'zod';
import { duration } from '@/contract/duration';
import { flag } from './values';

const keyNames = z.array(z.string().regex(/[\p{L}\p{N}]/u, 'expected the name of a key')).default([]);

const maskingSettings = z.strictObject({
  defaults: flag.default(true).describe('Whether the built-in names and patterns apply.'),
  keys: keyNames.describe('More names to mask.'),
  allow: keyNames.describe('Names to show after all.'),
  paths: z
    .array(
      z
        .string()
        .regex(/^[^.[\]$*]+(\.[^.[\]]+|\[(\*|\d*)\])*$/, 'expected a path such as payload.customer.name'),
    )
    .default([])
    .describe('Paths to mask, such as `payload.items[*].note`, or whole columns.'),
  reveal: z
    .enum(['operator', 'approver', 'admin', 'nobody'])
    .default('operator')
    .describe('The least role that may reveal a message, or `nobody`.'),
});
export type MaskingSettings = z.infer<typeof maskingSettings>;

export const tracePlaceholder = /\{([^{}]+)\}/g;

/** How a source's messages are shown. */
export const messageSettings = {
  masking: maskingSettings.prefault({}).describe('What is hidden in messages.'),
  searchTimeout: duration
    .refine((value) => value >= 100 && value <= 60_000, 'expected 100ms to 60s')
    .prefault('5s')
    .describe('How long a search runs before it reports.'),
  traceUrl: z
    .string()
    .regex(/^https?:\/\/[^/{}]+\//, 'expected an http:// or https:// address with a fixed host')
    .refine(
      (url) =>
        [...url.matchAll(tracePlaceholder)].every(([, name = '']) =>
          /^(traceId|correlationId|messageId|id|(headers|payload)\..+)$/.test(name),
        ),
      'expected only {traceId}, {correlationId}, {messageId}, {id}, {headers.NAME} and {payload.PATH}',
    )
    .optional()
    .describe(
      'A link for each message, with `{traceId}`, `{correlationId}`, `{messageId}`, `{id}`, `{headers.NAME}` or `{payload.PATH}`.',
    ),
};
