import { z } from 'zod';
import { duration } from '@/contract/duration';
import { flag } from './values';

const keyNames = z.array(z.string().regex(/[\p{L}\p{N}]/u, 'expected the name of a key')).default([]);

const maskingSettings = z.strictObject({
  /** Whether the built-in key names, and the patterns for credentials and email addresses, apply. */
  defaults: flag.default(true),
  /** Further keys and columns to mask, wherever they occur. */
  keys: keyNames,
  /** Keys and columns that are shown although a name matches them. */
  allow: keyNames,
  /** Each starts at a column or a mapped field: `payload.customer.name`, `payload.items[*].note`. */
  paths: z
    .array(
      z
        .string()
        .regex(/^[^.[\]$*]+(\.[^.[\]]+|\[(\*|\d*)\])*$/, 'expected a path such as payload.customer.name'),
    )
    .default([]),
  /** The least role that may reveal a message. */
  reveal: z.enum(['operator', 'approver', 'admin', 'nobody']).default('operator'),
});
export type MaskingSettings = z.infer<typeof maskingSettings>;

export const tracePlaceholder = /\{([^{}]+)\}/g;

/** How a source's messages are shown. */
export const messageSettings = {
  masking: maskingSettings.prefault({}),
  /** How long a search runs before it returns what it has found so far. */
  searchTimeout: duration
    .refine((value) => value >= 100 && value <= 60_000, 'expected 100ms to 60s')
    .prefault('5s'),
  /** With `{traceId}`, `{correlationId}`, `{messageId}`, `{id}`, `{headers.NAME}` or `{payload.PATH}`. */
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
    .optional(),
};
