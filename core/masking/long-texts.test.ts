import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LongText } from '@/contract/long-text';
import { settingsWith } from '@/test/support/triage';
import { maskerFor } from './masker';

const masker = maskerFor(settingsWith({ masking: { paths: ['payload.a.hidden'] } }));
const hex = (bytes) => `\\x${Buffer.from(bytes).toString('hex')}`;

/** What comes out, and the most that had been read ahead of it. */
async function maskInPieces(stored, pieceLength = 50_001) {
  let [read, readAtOutput, mostAhead] = [0, 0, 0];
  const text = new LongText(async function* () {
    for (read = 0; read < stored.length;) {
      const end = read + pieceLength + Number(stored.codePointAt(read + pieceLength - 1) > 0xffff);
      yield stored.slice(read, (read = end));
    }
    // Bytes are read to their end once beforehand, for their encoding.
    read = 0;
  });
  let shown = '';
  for await (const piece of masker.longColumn('payload', text).pieces()) {
    expect(piece.isWellFormed()).toBe(true);
    shown += piece;
    mostAhead = Math.max(mostAhead, read - readAtOutput);
    readAtOutput = read;
  }
  return { shown, mostAhead };
}

/** A failure shows where the two part, and not megabytes of both. */
function expectSame(shown, expected) {
  if (shown === expected) return;
  let at = 0;
  while (at < expected.length && shown[at] === expected[at]) at += 1;
  const around = (text) => text.slice(Math.max(at - 60, 0), at + 60);
  expect(around(shown)).toBe(around(expected));
}

const many = (text) => text.repeat(Math.ceil(1_500_000 / text.length));
const records = `[${many('{"n":-1.10,"ok":true,"email":null,"note":"😀 pwd=hunter2 \\u00e9\\\\"},')}null]`;

test.each([
  ['records', records],
  ['JSON in a string in a string', JSON.stringify({ body: JSON.stringify({ body: records }) })],
  ['JSON with escaped quotes', JSON.stringify({ body: records }).replaceAll('\\"', '\\u0022')],
  ['a log', many('GET /v1?api_key=hunter2&page=2 from hunter2@example.com\n')],
  ['a log that begins like JSON', many('[INFO] sent Bearer hunter2.hunter2\n')],
  ['XML', many('<user><Password>hunter2</Password></user>')],
  ['one long string', `{"text":"${many('0123456789')}","password":"hunter2"}`],
  ['a long value under a masked key', `{"secret":{"all":[${many('"hunter2",')}1]},"n":1}`],
  ['a long value under a masked path', `{"a":[{"hidden":"${many('hunter2 ')}","n":1}]}`],
  ['a pair whose name is far from its value', `{"key":"token","other":[${many('1,')}1],"value":"hunter2"}`],
  ['a long secret in quotes', `sent password="${many('hunter2 \\" ')}" and failed`],
  ['a long secret in a tag', `<secret>${many('<a>hunter2<a>')}</secret><n>1</n>`],
  ['UTF-8 bytes', hex(`{"to":"josé@example.com","all":${records}}`)],
  ['other bytes', hex(Buffer.from(`${many('pwd=hunter2 ')}\xff`, 'latin1'))],
  ['a text that only begins like bytes', `\\x${many('00ff')} pwd=hunter2`],
])('%s: masked in pieces as it is whole, and never held whole', async (_, stored) => {
  const { shown, mostAhead } = await maskInPieces(stored);
  expectSame(shown, masker.column('payload', stored));
  expect(shown).not.toMatch(/hunter2|68756e74657232|6a6f73c3a9/);
  expect(mostAhead).toBeLessThan(600_000);
});

test('a long secret in brackets is masked to its end', async () => {
  const { shown } = await maskInPieces(`sent secret=(${many('(hunter2')}${many('hunter2)')}) and failed`);
  expect(shown).toBe('sent secret=[masked] and failed');
});

test('other work runs while a long text is masked', async () => {
  let turns = 0;
  const timer = setInterval(() => (turns += 1));
  await maskInPieces(records);
  clearInterval(timer);
  expect(turns).toBeGreaterThan(1);
});

test('wherever the pieces end, any JSON is masked as it is whole', async () => {
  const key = fc.constantFrom('a', 'hidden', 'secret', 'key', 'name', 'value', 'email', 'é"');
  const word = fc.constantFrom('token', 'pwd=x ', 'a@example.com ', '\\', '"', '😀', '\n', 'plain ', '{');
  const times = fc.constantFrom(1, 1, 1, 300, 20_000);
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(null, true, -1.5),
      fc.tuple(word, word, times).map(([one, other, count]) => (one + other).repeat(count)),
      fc.dictionary(key, tie('value'), { maxKeys: 4 }),
      tie('value').map((inner) => JSON.stringify(inner)),
    ),
  }));
  await fc.assert(
    fc.asyncProperty(
      fc.array(value, { minLength: 2 }),
      fc.integer({ min: 999, max: 99_999 }),
      async (values, pieceLength) => {
        const once = values.map((each) => JSON.stringify(each)).join();
        const stored = `{"a":[${Array(Math.ceil(500_000 / once.length)).fill(once)}]}`;
        expectSame((await maskInPieces(stored, pieceLength)).shown, masker.column('payload', stored));
      },
    ),
    { seed: Number(process.env.PROPERTY_SEED ?? 1), numRuns: 20, endOnFailure: true },
  );
});
