import fc from 'fast-check';
import { expect, test } from 'vitest';
import { contentChangeInput } from '@/contract/content-change';
import { applyPatch, Misfit, unmarked } from './apply-patch';

const patched = (text, patch) => applyPatch(unmarked(text), contentChangeInput.parse({ patch }).patch).text;

test.each([
  [
    '{ "a" : 1.10,\r\n"b":9007199254740993 }',
    '[{"op":"replace","path":"/a","value":2.50}]',
    '{ "a" : 2.50,\r\n"b":9007199254740993 }',
  ],
  [
    '{\n  "a": 1\n}',
    '[{"op":"add","path":"/b","value":9007199254740993}]',
    '{\n  "a": 1,\n  "b": 9007199254740993\n}',
  ],
  ['{"a": 1, "b": 2}', '[{"op":"remove","path":"/a"}]', '{"b": 2}'],
  ['{"a": 1, "b": 2}', '[{"op":"remove","path":"/b"}]', '{"a": 1}'],
  ['[1, 2]', '[{"op":"add","path":"/0","value":0},{"op":"add","path":"/-","value":3}]', '[0, 1, 2, 3]'],
  ['{"a/b":{"~":1e3}}', '[{"op":"move","from":"/a~1b/~0","path":"/c"}]', '{"a/b":{},"c":1e3}'],
  ['{"\\u0061":[ ]}', '[{"op":"copy","from":"/a","path":"/a/0"}]', '{"\\u0061":[[ ] ]}'],
  [' 1 ', '[{"op":"test","path":"","value":1.0},{"op":"replace","path":"","value":{}}]', ' {} '],
  [
    '{"a":{"x":1.10,"y":"\\u00e9"}}',
    '[{"op":"test","path":"/a","value":{"y":"é","x":11e-1}}]',
    '{"a":{"x":1.10,"y":"\\u00e9"}}',
  ],
])('%j with %s', (text, patch, expected) => expect(patched(text, patch)).toBe(expected));

test.each([
  ['{"a":1}', { op: 'replace', path: '/b', value: 1 }, 'It has no /b'],
  ['{"a":1}', { op: 'add', path: '/a/b', value: 1 }, 'It has no /a/b'],
  ['[1]', { op: 'add', path: '/2', value: 1 }, 'It has no /2'],
  ['[1]', { op: 'remove', path: '/00' }, 'It has no /00'],
  ['{"a":1,"a":2}', { op: 'remove', path: '/a' }, 'twice'],
  ['{"a":{}}', { op: 'move', from: '/a', path: '/a/b' }, 'into itself'],
  ['{"a":9007199254740993}', { op: 'test', path: '/a', value: 9007199254740992 }, 'The test of /a fails'],
])('%s does not fit %j', (text, step, reason) => expect(() => patched(text, [step])).toThrow(reason));

test('a patch that doubles the text again and again stops at the limit', () => {
  const steps = Array.from({ length: 40 }, () => ({ op: 'copy', from: '', path: '/-' }));
  expect(() => patched('[]', steps)).toThrow('too large');
});

test.each([
  ['[{"op":"replace","path":"a","value":1}]', 'step 1, path: expected a JSON pointer'],
  ['[{"op":"remove","path":""},{"op":"add","path":"/a"}]', 'step 2, value: '],
  ['[{"op":"swap","path":""}]', 'expected add, remove, replace'],
  ['[\n{"op":"remove",}]', 'goes wrong at line 2, column 16'],
  ['{}', 'expected a list of steps'],
])('the patch %s is refused', (patch, problem) => {
  expect(contentChangeInput.safeParse({ patch }).error.issues[0].message).toContain(problem);
});

/** The same steps on parsed values. */
function model(root, { op, path, from, value }) {
  const holder = { '': root };
  function place(pointer) {
    const keys = pointer.split('/');
    const key = keys.pop();
    const parent = keys.reduce(
      (one, name) => (typeof one === 'object' && one && Object.hasOwn(one, name) ? one[name] : undefined),
      holder,
    );
    if (typeof parent !== 'object' || parent === null) throw new Misfit();
    return { parent, key, has: Object.hasOwn(parent, key) };
  }
  function take(pointer, removes) {
    const { parent, key, has } = place(pointer);
    if (!has) throw new Misfit();
    const taken = parent[key];
    if (removes && Array.isArray(parent)) parent.splice(Number(key), 1);
    else if (removes) delete parent[key];
    return structuredClone(taken);
  }
  if (op === 'move' && path.startsWith(`${from}/`)) throw new Misfit();
  if (op === 'remove' || op === 'replace') take(path, true);
  if (op === 'remove') return holder[''];
  const added = from === undefined ? value : take(from, op === 'move');
  const { parent, key } = place(path);
  if (!Array.isArray(parent)) parent[key] = added;
  else if (key === '-' || Number(key) <= parent.length)
    parent.splice(key === '-' ? parent.length : Number(key), 0, added);
  else throw new Misfit();
  return holder[''];
}

test('any patch gives what it would give on the parsed value, or fits neither', () => {
  const key = fc.constantFrom('a', 'b', '0', '1', '-');
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(1, null, 'x", [y]'),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(key, tie('value'), { noNullPrototype: true }),
    ),
  }));
  const path = fc.array(key, { minLength: 1, maxLength: 2 }).map((keys) => `/${keys.join('/')}`);
  const step = fc.oneof(
    fc.record({ op: fc.constantFrom('add', 'replace'), path, value }),
    fc.record({ op: fc.constantFrom('move', 'copy'), path, from: path }),
    fc.record({ op: fc.constant('remove'), path }),
  );
  const outcome = (work) => {
    try {
      return work();
    } catch (error) {
      if (error instanceof Misfit) return 'misfit';
      throw error;
    }
  };
  fc.assert(
    fc.property(
      value,
      fc.array(step, { minLength: 1, maxLength: 2 }),
      fc.constantFrom(0, 2),
      (root, steps, indent) => {
        const text = JSON.stringify(root, null, indent);
        const expected = outcome(() => JSON.parse(JSON.stringify(steps)).reduce(model, JSON.parse(text)));
        expect(outcome(() => JSON.parse(patched(text, steps)))).toEqual(expected);
      },
    ),
    { seed: 1, numRuns: 3000 },
  );
});
