import type { Mentions } from './mentions';

/** The keys whose texts are sentences. Others hold ids, times and codes, which must stay valid. */
const proseKeys = new Set([
  'reason',
  'statusReason',
  'message',
  'title',
  'label',
  'text',
  'problem',
  'example',
]);

/** A copy of stored JSON, with a mark in the place of each mention in its sentences. */
export function eraseProse<Value>(value: Value, mentions: Mentions, key = ''): Value {
  if (typeof value === 'string') return (proseKeys.has(key) ? mentions.erase(value) : value) as Value;
  if (Array.isArray(value)) return value.map((item: unknown) => eraseProse(item, mentions, key)) as Value;
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, part]) => [name, eraseProse(part, mentions, name)]),
  ) as Value;
}
