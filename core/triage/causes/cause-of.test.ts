import fc from 'fast-check';
import { expect, test } from 'vitest';
import { settingsWith } from '@/test/support/triage';
import { causeOf } from './cause-of';

const settings = settingsWith();
const templateOf = (text) => causeOf(settings, text).template;

/** Each shape of error, as a function of what varies from row to row, with its template. */
const shapes = [
  [({ id, n }) => `HTTP 503 for order ${id} after ${n}ms`, 'HTTP 503 for order <*> after <*>'],
  [({ id, n }) => `HTTP 401 for order ${id} after ${n}ms`, 'HTTP 401 for order <*> after <*>'],
  [({ n }) => `order ${n} not found`, 'order <*> not found'],
  [({ n }) => `Request ${n} failed with status code 429`, 'Request <*> failed with status code 429'],
  [({ ip, n }) => `connect ECONNREFUSED ${ip}:${n}`, 'connect ECONNREFUSED <*>'],
  [({ ip6, n }) => `dial tcp [${ip6}]:${n}: i/o timeout`, 'dial tcp <*>: i/o timeout'],
  [({ word }) => `getaddrinfo ENOTFOUND ${word}.example.com`, 'getaddrinfo ENOTFOUND <*>'],
  [({ time }) => `lease lapsed at ${time.toISOString()}`, 'lease lapsed at <*>'],
  [({ time }) => `expired on ${time.toUTCString()}`, 'expired on <*>'],
  [({ word }) => `can't route '${word}': no queue "${word}"`, "can't route <*>: no queue <*>"],
  [({ word }) => `mailbox ${word}@example.com is full`, 'mailbox <*> is full'],
  [({ hex }) => `trace ${hex} dropped`, 'trace <*> dropped'],
  [
    ({ word, n }) => `ERROR: duplicate key (SQLSTATE 23505) Key (ref)=(${word}) at ${n}`,
    'ERROR: duplicate key (SQLSTATE 23505) Key (ref)=<*> at <*>',
  ],
  [({ n }) => `SQLSTATE[40P01]: deadlock, process ${n}`, 'SQLSTATE[40P01]: deadlock, process <*>'],
  [
    ({ n, ip }) =>
      `org.apache.kafka.KafkaException: send of ${n} failed\n${'\tat a.B.c(B.java:1)\n'.repeat(n % 9)}Caused by: java.net.ConnectException: /${ip} refused\n\t... ${n} more`,
    'org.apache.kafka.KafkaException: send of <*> failed ← java.net.ConnectException: <*> refused',
  ],
  [
    ({ id, n }) =>
      `Amazon.S3.AmazonS3Exception: put ${id} failed\r\n ---> System.Net.Http.HttpRequestException: Response status code does not indicate success: 502 (Bad Gateway).\r\n   at Relay.Send() in C:\\src\\Relay.cs:line ${n}\r\n   --- End of inner exception stack trace ---`,
    'Amazon.S3.AmazonS3Exception: put <*> failed ← System.Net.Http.HttpRequestException: Response status code does not indicate success: 502 (Bad Gateway).',
  ],
  [
    ({ n }) =>
      `panic: runtime error: index out of range [${n}] with length 3\n\ngoroutine ${n} [running]:\nmain.send(0xc000${n})\n\t/app/main.go:${n} +0x1d`,
    'panic: runtime error: index out of range [<*>] with length <*>',
  ],
  [
    ({ id, word }) => `Post "https://api.example.com/${word}/${id}": context deadline exceeded`,
    'Post <*>: context deadline exceeded',
  ],
  [
    ({ n, id }) =>
      `Traceback (most recent call last):\n  File "relay.py", line ${n}, in send\n    post()\nhttpx.HTTPStatusError: Client error '403 Forbidden' for url 'https://a.example/${id}'`,
    "httpx.HTTPStatusError: Client error '403 Forbidden' for url <*>",
  ],
  [
    ({ n, word }) =>
      `TypeError: Cannot read properties of undefined (reading '${word}')\n    at send (/app/relay.js:${n}:7)`,
    'TypeError: Cannot read properties of undefined (reading <*>)',
  ],
  [
    ({ id, n }) =>
      JSON.stringify({ requestId: id, error: { message: `quota of ${n} used up`, status: 429 } }),
    'quota of <*> used up status=429',
  ],
  [
    ({ n }) =>
      JSON.stringify({
        name: 'Error',
        stack: `Error: job ${n} broke\n${'    at x (y.js:1:1)\n'.repeat(n % 300)}`,
        message: `job ${n} broke`,
      }).slice(0, 2000),
    'Error: job <*> broke',
  ],
  [
    ({ id }) => `HTTP 400: {"error":"invalid_grant","id":"${id}"}`,
    'HTTP 400: {"error":"invalid_grant","id":<*>}',
  ],
  [
    ({ n, word }) => `Zeitüberschreitung bei „${word}“ nach ${n},5 s (Fehler 504)`,
    'Zeitüberschreitung bei <*> nach <*> s (Fehler 504)',
  ],
  [({ n }) => `订单${n}发送失败，状态码503`, '订单<*>发送失败，状态码503'],
  [({ n }) => `Không gửi được đơn hàng ${n}`, 'Không gửi được đơn hàng <*>'],
  [
    ({ n }) => `\x1b[31m14 UNAVAILABLE: no route after ${n} tries\x1b[0m`,
    '14 UNAVAILABLE: no route after <*> tries',
  ],
  [({ word }) => `connect failed: amqp://relay:${word}@broker.invalid:5672`, 'connect failed: <*>'],
];

const varying = fc.record({
  id: fc.uuid(),
  n: fc.oneof(fc.nat(99_999), fc.constantFrom(401, 404, 503)),
  ip: fc.ipV4(),
  ip6: fc.ipV6(),
  word: fc.stringMatching(/^[a-z]{3,12}$/),
  hex: fc.stringMatching(/^[0-9a-f]{8,32}$/),
  time: fc.date({ min: new Date(0), max: new Date('2100-01-01'), noInvalidDate: true }),
});

test.each(shapes.map(([shape, template]) => [template, shape]))('%s', (template, shape) => {
  fc.assert(
    fc.property(varying, (values) => {
      expect(templateOf(shape(values))).toBe(template);
    }),
    { seed: 1, numRuns: 60 },
  );
});

test('ids of letters alone fall away, and names do not', () => {
  expect(templateOf('No such customer cus_NfFrFeUfNVxHib in OrderService.getById')).toBe(
    'No such customer <*> in OrderService.getById',
  );
});

test.each([null, '', ' \n', 'null', '{}'])('%j is no error', (text) => {
  expect(causeOf(settings, text)).toEqual({ id: 'none', template: 'No error recorded' });
});

test('any text gives a short template that can be stored, and the same one each time', () => {
  const part = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.json(),
    fc.constantFrom('"', "'", '\n', '\\', '{"message":', 'Caused by: ', ':'),
  );
  fc.assert(
    fc.property(fc.array(part), (parts) => {
      const cause = causeOf(settings, parts.join(''));
      expect(cause.template).toMatch(/^[^\0\n\p{Surrogate}]{1,300}$/u);
      expect(causeOf(settingsWith(), parts.join(''))).toEqual(cause);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test.each(['a', '1', 'a.', '"', "'", ' ', ':', 'a@', '1 ', '{"a":', '://a:', 'pwd=', '\n'])(
  'a megabyte of %j ends',
  (unit) => {
    expect(templateOf(unit.repeat(1_000_000 / unit.length)).length).toBeLessThanOrEqual(300);
  },
);
