import fc from 'fast-check';
import { expect, test } from 'vitest';
import { keyNamesOf } from './key-names';
import { suspectPattern, suspectTest } from './suspect-texts';

const { names } = keyNamesOf({ defaults: true, keys: ['pin2', 'пароль', 'straße', 'z'], allow: [] });

test.each([
  ['PASS_word', true],
  ['passpassword', true],
  ['a p.w—d', true],
  ['Pin-2', true],
  ['ПАРОЛЬ', true],
  ['Z', true],
  ['pass1word', false],
  ['passwor', false],
  ['passwor--', false],
  ['', false],
])('%j is suspect: %s', (text, isSuspect) => expect(suspectTest(names)(text)).toBe(isSuspect));

test('the console suspects the same texts as the pattern that the source is given', () => {
  const isSuspect = suspectTest(names);
  const pattern = new RegExp(suspectPattern(names), 'i');
  const between = fc.constantFrom('', '', '', '', '', '', '', '_', ' ', 'é', '\u212a', '😀', '1', 'x');
  const nearName = fc
    .tuple(fc.constantFrom(...names), fc.nat(2), fc.infiniteStream(between))
    .map(([name, cut, gaps]) => [...name.slice(cut)].map((letter) => letter + gaps.next().value).join(''));
  const text = fc.array(fc.oneof(fc.mixedCase(nearName), fc.string({ maxLength: 3 })), { maxLength: 3 });
  fc.assert(
    fc.property(text, (parts) => isSuspect(parts.join('')) === pattern.test(parts.join(''))),
    { numRuns: 5000 },
  );
});

test('sources share a test only if they mask the same names', () => {
  expect(suspectTest([...names])).toBe(suspectTest(names));
  expect([suspectTest(['ab', 'c'])('a'), suspectTest(['a', 'bc'])('a')]).toEqual([false, true]);
});
