import { tracePlaceholder } from '@/contract/config/messages';
import { jsonTree, scalarOf } from '@/contract/json-tree';
import { maskMark } from '@/contract/masking';
import type { Message } from '@/contract/message';

type Traced = Omit<Message, 'traceUrl' | 'masked'>;

const traceparent = /\b00-([\da-f]{32})-[\da-f]{16}-[\da-f]{2}\b/;
const namedTraceId = /trace[_-]?id"?\s*[:=]\s*"?([\w-]{8,64})/i;

/** A W3C traceparent, or a value named like `traceId`: in the headers, another column or the payload. */
function traceIdOf({ headers, columns, payload }: Traced): string | undefined {
  const texts = [
    headers?.text,
    ...columns.map(({ name, value }) => value && `${name}=${value.text}`),
    payload,
  ];
  return (
    texts.map((text) => text && (traceparent.exec(text) ?? namedTraceId.exec(text))?.[1]).find(Boolean) ??
    undefined
  );
}

function valueAt(text: string | null | undefined, path: string[]): string | undefined {
  const node = path.reduce(
    (parent, key) => parent?.children?.find((child, index) => (child.key ?? String(index)) === key),
    jsonTree(text ?? ''),
  );
  return node && !node.children && node.text !== 'null' ? scalarOf(node) : undefined;
}

function placeholderValue(message: Traced, placeholder: string): string | null | undefined {
  const [name, ...path] = placeholder.split('.');
  if (name === 'id' || name === 'messageId' || name === 'correlationId') return message[name];
  if (name === 'traceId') return traceIdOf(message);
  return valueAt(name === 'headers' ? message.headers?.text : message.payload, path);
}

/** Null where the message lacks a value that the address needs, or that value is masked. */
export function traceUrlOf(template: string | undefined, message: Traced): string | null {
  let complete = true;
  const url = template?.replace(tracePlaceholder, (_, placeholder: string) => {
    const value = placeholderValue(message, placeholder) ?? '';
    complete &&= value !== '' && !value.includes(maskMark) && !/\p{Surrogate}/u.test(value);
    return complete ? encodeURIComponent(value) : '';
  });
  return (complete && url) || null;
}
