import { contentOf, jsonTokens, unescapeJson } from './json-tokens';

/** Where a value stands in a JSON text. */
export interface Span {
  start: number;
  end: number;
}

/** A member of an object, or an element of an array, whose key is then its index. */
export interface Member extends Span {
  key: string;
  /** Where its key starts; for an element, where its value does. */
  keyStart: number;
  keyEnd: number;
}

/** The value that a valid JSON text consists of, without the white space around it. */
export function rootSpan(text: string): Span {
  return { start: text.length - text.trimStart().length, end: text.trimEnd().length };
}

/** The members of a value in a valid JSON text. Undefined if it is neither an object nor an array. */
export function membersOf(text: string, { start, end }: Span): Member[] | undefined {
  if (text[start] !== '{' && text[start] !== '[') return undefined;
  const inside = text.slice(start + 1, end - 1);
  const members: Member[] = [];
  let [depth, named]: [number, Omit<Member, keyof Span> | undefined] = [0, undefined];
  for (const token of jsonTokens(inside)) {
    const [from, to] = [start + 1 + token.start, start + 1 + token.end];
    if (depth === 0 && token.kind === 'key') {
      named = { key: unescapeJson(contentOf(inside, token)), keyStart: from, keyEnd: to };
      continue;
    }
    if (depth === 0)
      members.push({
        key: String(members.length),
        keyStart: from,
        keyEnd: from,
        ...named,
        start: from,
        end: to,
      });
    depth += Number(token.kind === 'open') - Number(token.kind === 'close');
    if (depth === 0) Object.assign(members.at(-1) ?? {}, { end: to });
  }
  return members;
}

/** The text of the value at a path, exactly as it is written. Of a repeated key the last counts, as in JSON.parse. */
export function textAt(text: string, path: string[]): string | undefined {
  const span = path.reduce<Span | undefined>(
    (parent, key) => parent && membersOf(text, parent)?.findLast((member) => member.key === key),
    rootSpan(text),
  );
  return span && text.slice(span.start, span.end);
}
