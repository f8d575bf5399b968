import { expect, test } from 'vitest';
import { jsonTree } from './json-tree';

test('a text that is cut short marks what it leaves open, and nothing else', () => {
  const root = jsonTree('{"whole": [1], "open": [{"a": 1}, 2');
  expect([root.cut, ...root.children.map(({ cut }) => cut)]).toEqual([true, undefined, true]);
  expect(root.children[1].children.map(({ cut }) => cut)).toEqual([undefined, undefined]);
  expect(jsonTree('{"whole": [1]}').cut).toBeUndefined();
});
