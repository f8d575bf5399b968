import { z } from 'zod';
import { asUrl } from '@/contract/postgres-url/as-url';
import { readPostgresUrl } from '@/contract/postgres-url/read-url';

export const sqlFragment = z.string({ error: 'expected SQL text' }).trim().min(1, 'expected SQL text');

function isTimeZone(name: string): boolean {
  try {
    new Intl.DateTimeFormat('en', { timeZone: name });
    // An offset such as +02:00 is refused, because PostgreSQL would read it with the opposite sign.
    return /^[a-z]/i.test(name);
  } catch {
    return false;
  }
}

export const timeZone = z
  .string()
  .refine(isTimeZone, 'expected an IANA time zone such as UTC or Europe/Berlin');

export const postgresUrl = z
  .string({ error: 'expected a PostgreSQL URL' })
  .trim()
  .overwrite(asUrl)
  .superRefine((url, context) => {
    try {
      readPostgresUrl(url);
    } catch (error) {
      context.addIssue({ code: 'custom', message: (error as Error).message, continue: false });
    }
  });

export const storeUrl = postgresUrl.refine(
  (url) => /(^|,)\s*"?public"?\s*(,|$)/i.test(readPostgresUrl(url).keys.search_path || 'public'),
  'the key schema or search_path cannot be honoured: the store keeps its tables in public; give it a database of its own',
);

/** `${NAME}` yields text, so a switch or a count may arrive as either. */
export const flag = z.union([z.boolean(), z.stringbool({ error: 'expected true or false' })], {
  error: 'expected true or false',
});

export const count = z
  .union([z.number(), z.string().regex(/^\d+$/).transform(Number)], { error: 'expected a whole number' })
  .pipe(z.int('expected a whole number').min(0, 'expected 0 or more'));

export const positiveCount = count.refine((value) => value > 0, 'expected 1 or more');
