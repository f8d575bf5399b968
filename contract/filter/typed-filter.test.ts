import { expect, test, vi } from 'vitest';
import { withLocalTimes } from './local-times';
import { asFilter, pastedTextOf, problemIn } from './typed-filter';

test.for([
  ['created:<=2026-12-26', 'created:<2026-12-27T00:00:00-05:00'],
  ['sent:>=2026-12-26', 'sent:>=2026-12-26T00:00:00-05:00'],
  ['created:>2026-12-26', 'created:>=2026-12-27T00:00:00-05:00'],
  ['-created:<2026-07-01 a', '-created:<2026-07-01T00:00:00-04:00 a'],
  // The clocks go back on this day.
  ['created:2026-11-01', '(created:>=2026-11-01T00:00:00-04:00 created:<2026-11-02T00:00:00-05:00)'],
  ['created:>2026-12-26T14:03', 'created:>=2026-12-26T14:03:00-05:00'],
  ['created:<="2026-12-26 14:03"', 'created:<2026-12-26T14:04:00-05:00'],
  [
    'created:Dec 26, 2026, 14:03:05 EST',
    '(created:>=2026-12-26T14:03:05-05:00 created:<2026-12-26T14:03:06-05:00)',
  ],
  ['created:>="Nov 1, 2026, 01:30:00 EST"', 'created:>=2026-11-01T01:30:00-05:00'],
  ['created:<Dec 26, 2026, 14:03:05 GMT+5:45 OR a', 'created:<2026-12-26T03:18:05-05:00 OR a'],
  ['created:<=2026-12-26T14:03Z', 'created:<=2026-12-26T14:03Z'],
  ['error:"a created:>2026-12-26 b"', 'error:"a created:>2026-12-26 b"'],
])('in New York, %s means %s', ([typed, meant]) => {
  vi.stubEnv('TZ', 'America/New_York');
  expect([withLocalTimes(typed), withLocalTimes(meant), problemIn(meant)]).toEqual([meant, meant, null]);
});

test.for(['created:>2026-02-30', 'created:>2026-13-01', 'created:>2026-12-26T25:00'])(
  '%s stays a mistake',
  (typed) => {
    expect(problemIn(withLocalTimes(typed)).problem).toContain('a date or time');
  },
);

test('a pasted id needs no quotes, and a misspelt field is still pointed at', () => {
  for (const id of ['urn:order:8518', 'arn:aws:sqs:eu:1:q', '-V1StGXR8_Z5jdHi6B', 'Blue Widget', '8518'])
    expect(pastedTextOf(asFilter(id))).toBe(id);
  for (const filter of ['atempts:3', 'colour:>3', 'type:a colour:red', '-timeout'])
    expect(asFilter(filter)).toBe(filter);
  expect(['correlationId:a', 'error:a', 'a OR b'].map(pastedTextOf)).toEqual(['a', undefined, undefined]);
});
