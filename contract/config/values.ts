import { z } from 'zod';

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

// The messages never quote the URL, which may hold a password.
export const postgresUrl = z
  .string({ error: 'expected a PostgreSQL URL' })
  .trim()
  .regex(/^postgres(ql)?:\/\//, {
    error: 'expected a URL that starts with postgres:// or postgresql://',
    abort: true,
  })
  .refine(
    // An @ after the host means that a / or ? in the password cut the URL short, making the password look
    // like the host.
    (url) =>
      !/^[^/]*\/\/[^/?]*[/?].*@/.test(
        url.replace(/(?<=[?&](user|password|application_name|host|ssl\w+)=)[^&]*/g, ''),
      ),
    'the password holds a / or a ?; write them as %2F and %3F',
  )
  .refine(
    (url) => !/[?&]sslmode=(?!(disable|allow|prefer|require|verify-ca|verify-full)(&|$))/.test(url),
    'expected sslmode to be disable, allow, prefer, require, verify-ca or verify-full',
  );

/** `${NAME}` yields text, so a switch or a count may arrive as either. */
export const flag = z.union([z.boolean(), z.stringbool({ error: 'expected true or false' })], {
  error: 'expected true or false',
});

export const count = z
  .union([z.number(), z.string().regex(/^\d+$/).transform(Number)], { error: 'expected a whole number' })
  .pipe(z.int('expected a whole number').min(0, 'expected 0 or more'));

export const positiveCount = count.refine((value) => value > 0, 'expected 1 or more');
