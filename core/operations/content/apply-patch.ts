// RFC 6902 on JSON text. Only the characters of the patched values change, so spacing and numbers stay as they are.
import type { PatchStep } from '@/contract/content-change';
import { type Member, membersOf, rootSpan, type Span } from '@/contract/json-spans';
import { limits } from '@/contract/limits';
import { isSameJson } from './same-json';

/** A text, and for each of its characters whether it came from a masked value. */
export interface MarkedText {
  text: string;
  /** As long as the text: `#` for a masked character, and otherwise a space. */
  marks: string;
}

/** The patch does not fit this text. The message quotes only the patch, never the text. */
export class Misfit extends Error {}

export const unmarked = (text: string): MarkedText => ({ text, marks: ' '.repeat(text.length) });

const slice = ({ text, marks }: MarkedText, { start, end }: Span): MarkedText => ({
  text: text.slice(start, end),
  marks: marks.slice(start, end),
});

function splice(whole: MarkedText, { start, end }: Span, ...parts: (MarkedText | string)[]): MarkedText {
  const all = [
    slice(whole, { start: 0, end: start }),
    ...parts.map((part) => (typeof part === 'string' ? unmarked(part) : part)),
    slice(whole, { start: end, end: Infinity }),
  ];
  const text = all.map((part) => part.text).join('');
  // Each `copy` can double the text.
  if (text.length > limits.editedBytes) throw new Misfit('The result would be too large');
  return { text, marks: all.map((part) => part.marks).join('') };
}

export function keysOf(pointer: string): string[] {
  return pointer
    .split('/')
    .slice(1)
    .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
}

/** The place that a pointer names. The whole text has no `parent`. */
interface Place {
  found?: Span & Partial<Member>;
  parent?: { span: Span; members: Member[]; isArray: boolean; key: string };
}

function locate(whole: MarkedText, pointer: string): Place {
  let place: Place = { found: rootSpan(whole.text) };
  for (const key of keysOf(pointer)) {
    const span = place.found;
    // Whether a key exists inside a masked value is a part of the secret.
    if (span && whole.marks[span.start] === '#') throw new Misfit(`${pointer} is inside a masked value`);
    const members = span && membersOf(whole.text, span);
    if (!span || !members) throw new Misfit(`It has no ${pointer}`);
    const [found, ...repeated] = members.filter((member) => member.key === key);
    if (repeated.length > 0) throw new Misfit(`It has a key of ${pointer} twice`);
    place = { found, parent: { span, members, isArray: whole.text[span.start] === '[', key } };
  }
  return place;
}

function requireValue(whole: MarkedText, pointer: string): Span {
  const { found } = locate(whole, pointer);
  if (!found) throw new Misfit(`It has no ${pointer}`);
  return found;
}

/** A new member is spaced like its neighbours. */
function add(whole: MarkedText, pointer: string, value: MarkedText): MarkedText {
  const { found, parent } = locate(whole, pointer);
  if (found && !parent?.isArray) return splice(whole, found, value);
  if (!parent) throw new Misfit(`It has no ${pointer}`);
  const { span, members, isArray, key } = parent;
  const [first, second] = members;
  const last = members.at(-1);
  const comma =
    first && second
      ? whole.text.slice(first.end, second.keyStart)
      : `,${whole.text.slice(span.start + 1, first?.keyStart)}`;
  if (found) return splice(whole, { start: found.start, end: found.start }, value, comma);
  if (isArray && key !== '-' && key !== String(members.length)) throw new Misfit(`It has no ${pointer}`);
  const name = isArray ? '' : JSON.stringify(key) + (last ? whole.text.slice(last.keyEnd, last.start) : ':');
  const at = last?.end ?? span.start + 1;
  return splice(whole, { start: at, end: at }, last ? comma : '', name, value);
}

function remove(whole: MarkedText, pointer: string): MarkedText {
  const { found, parent } = locate(whole, pointer);
  if (!found) throw new Misfit(`It has no ${pointer}`);
  if (!parent) throw new Misfit('The whole value cannot be removed');
  const index = parent.members.findIndex(({ start }) => start === found.start);
  const [before, after] = [parent.members[index - 1], parent.members[index + 1]];
  const start = after ? found.keyStart : (before?.end ?? found.keyStart);
  return splice(whole, { start: start ?? found.start, end: after?.keyStart ?? found.end });
}

function applyStep(whole: MarkedText, { op, path, from = '', value = '' }: PatchStep): MarkedText {
  switch (op) {
    case 'add':
      return add(whole, path, unmarked(value));
    case 'remove':
      return remove(whole, path);
    case 'replace':
      return splice(whole, requireValue(whole, path), value);
    case 'copy':
      return add(whole, path, slice(whole, requireValue(whole, from)));
    case 'move': {
      const moved = slice(whole, requireValue(whole, from));
      if (path.startsWith(`${from}/`)) throw new Misfit(`${from} cannot be moved into itself`);
      return from === path ? whole : add(remove(whole, from), path, moved);
    }
    case 'test': {
      const tested = slice(whole, requireValue(whole, path));
      if (tested.marks.includes('#')) throw new Misfit(`${path} is masked, so it cannot be tested`);
      if (!isSameJson(tested.text, value)) throw new Misfit(`The test of ${path} fails`);
      return whole;
    }
  }
}

/** The text must be valid JSON. Throws a `Misfit` if a step cannot be taken. */
export function applyPatch(whole: MarkedText, steps: PatchStep[]): MarkedText {
  return steps.reduce(applyStep, whole);
}
