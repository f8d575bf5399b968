import { expect, test } from 'vitest';
import { ordersMapping } from '@/test/support/orders';
import { mentionsOf, normalize } from './mentions';
import { learnWords } from './person-words';

test.each([
  ['Zoë Nowak', 'From ZOË  NOWAK, today', 'From [erased], today'],
  ['Zoë Nowak', String.raw`{\"by\":\"\nZo\u00eb Nowak\"}`, String.raw`{\"by\":\" [erased]\"}`],
  ['zn@example.org', 'GET /?to=zn%40example.org failed', 'GET /?to=[erased] failed'],
  ['山田太郎', '昨日山田太郎さんから', '昨日[erased]さんから'],
  ['Nowak', `\\x${Buffer.from('by Nowak').toString('hex')}`, 'by [erased]'],
  ['Ann', String.raw`Announced\n100%25`, String.raw`Announced\n100%25`],
])('%s is erased from %s as a whole word, however it is spelled', (phrase, text, erased) => {
  expect(mentionsOf([normalize(phrase)]).erase(text)).toBe(erased);
});

test("a person's words are those values of their rows that other rows seldom have", () => {
  const row = (name, phone) => ({
    status: 'dead',
    last_error: `Refused ${phone}`,
    payload: JSON.stringify({
      tenant: 'acme',
      failureReason: phone > 3 ? 'timeout' : 'declined',
      at: '2026-01-02',
      count: 12,
      body: JSON.stringify({ name, phone }),
    }),
  });
  const others = [1, 2, 3].map((n) => row(`Buyer${n} Nowak`, n));
  const q = 'payload.tenant:acme aggregate:7';
  expect(
    learnWords(
      ordersMapping,
      q,
      [{ ...row('Zoë Nowak', 48123456789), note: '<a city="Łódź"/>' }],
      others,
    ).sort(),
  ).toEqual(['aggregate 7', 'zoë', 'zoë nowak', '48123456789', 'łódź'].sort());
});
