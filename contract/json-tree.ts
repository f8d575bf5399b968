import { jsonErrorAt } from './json-error';
import { contentOf, type JsonToken, jsonTokens, unescapeJson } from './json-tokens';

export interface JsonNode {
  /** Absent at the root and in an array. */
  key?: string;
  /** A scalar exactly as stored, quotes included; for an object or an array, its opening bracket. */
  text: string;
  children?: JsonNode[];
  /** The text ends before this object or array does. */
  cut?: true;
}

const stringOf = (text: string, token: JsonToken): string => unescapeJson(contentOf(text, token));

/** Undefined if the text is not one JSON value. One that is cut short gives as much as it holds. */
export function jsonTree(text: string): JsonNode | undefined {
  if ((jsonErrorAt(text) ?? text.length) < text.length) return undefined;
  const roots: JsonNode[] = [];
  const open = [roots];
  let key: string | undefined;
  for (const token of jsonTokens(text)) {
    const siblings = open.at(-1);
    if (!siblings) return undefined;
    if (token.kind === 'key') key = stringOf(text, token);
    else if (token.kind === 'close') open.pop();
    else {
      const children = token.kind === 'open' ? [] : undefined;
      siblings.push({ key, text: text.slice(token.start, token.end), children });
      if (children) open.push(children);
      key = undefined;
    }
  }
  for (const siblings of open.slice(0, -1)) Object.assign(siblings.at(-1) ?? {}, { cut: true });
  return roots[0];
}

/** A string's content, or another scalar's text. */
export function scalarOf({ text }: JsonNode): string {
  return text.startsWith('"') ? stringOf(text, { kind: 'string', start: 0, end: text.length }) : text;
}
