import fc from 'fast-check';
import { expect } from 'vitest';
import { contentChangeInput } from '@/contract/content-change';
import { applyPatch, Misfit, unmarked } from '@/core/operations/content/apply-patch';
import { anyText, fuzz, mutations } from './fuzz';

const payload = '{ "a" : [1.10, {"b":"x\\"]"}, []],\r\n"c/~":{}, "n":9007199254740993 }';
const samples = [
  '[{"op":"replace","path":"/a/0","value":2.50},{"op":"add","path":"/a/-","value":{"k":[null]}}]',
  '[{"op":"move","from":"/a/1/b","path":"/c~1~0/d"},{"op":"remove","path":"/a/2"}]',
  '[{"op":"test","path":"/n","value":9007199254740993},{"op":"copy","from":"","path":"/a/0"}]',
];
const tokens = [...'{}[]",:\\/~-01 \n', '/a', '/0', '"value":', 'null', '1e999', '\\u0000', '\uFEFF'];

const patched = (text, patch) => applyPatch(unmarked(text), contentChangeInput.parse({ patch }).patch).text;

fuzz(
  'a patch is refused, does not fit, or leaves JSON',
  2000,
  fc.property(mutations(samples, tokens), (patch) => {
    if (!contentChangeInput.safeParse({ patch }).success) return;
    try {
      JSON.parse(patched(payload, patch));
    } catch (error) {
      expect(error).toBeInstanceOf(Misfit);
    }
  }),
);

const spacing = fc.constantFrom('', ' ', '\t', '\r\n  ');
const name = anyText.filter((text) => !/[\0\p{Surrogate}]/u.test(text));

fuzz(
  'adding a member changes no other, and removing it again leaves the same value',
  500,
  fc.property(
    fc.dictionary(name, fc.jsonValue({ maxDepth: 2 })),
    spacing,
    name,
    fc.json(),
    (object, indent, key, value) => {
      fc.pre(!Object.hasOwn(object, key));
      const text = JSON.stringify(object, null, indent);
      const path = JSON.stringify(`/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`);

      const added = patched(text, `[{"op":"add","path":${path},"value":${value}}]`);

      expect(JSON.parse(added)).toEqual({ ...JSON.parse(text), [key]: JSON.parse(value) });
      expect(JSON.parse(patched(added, `[{"op":"remove","path":${path}}]`))).toEqual(JSON.parse(text));
    },
  ),
);
