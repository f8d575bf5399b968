import type { ReactNode } from 'react';
import { Notice } from '@/components/ui/notice';
import { jsonErrorAt, meantAsJson } from '@/contract/json-error';
import type { ShownValue } from '@/contract/message';

const context = 40;

/** Marks the place at which a value that begins like JSON stops being it. Nothing for any other value. */
export function InvalidJson({ value: { text, cut } }: { value: ShownValue }): ReactNode {
  const at = new RegExp(meantAsJson).test(text) ? jsonErrorAt(text) : undefined;
  if (at === undefined || (cut && at === text.length)) return null;
  const lines = text.slice(0, at).split('\n');
  const column = (lines.at(-1)?.length ?? 0) + 1;
  const place = text.includes('\n') ? `line ${lines.length}, character ${column}` : `character ${column}`;
  const [wrong = ''] = /^(?:[\w.+-]{1,40}|[^])/u.exec(text.slice(at)) ?? [];
  return (
    <Notice
      tone="warn"
      title={at === text.length ? 'Invalid JSON: it ends too soon' : `Invalid JSON at ${place}`}
    >
      <p className="font-mono text-xs">
        {at > context && '…'}
        {text.slice(Math.max(at - context, 0), at)}
        <mark className="rounded-xs bg-bad-soft whitespace-pre text-bad underline decoration-wavy">
          {wrong.trim() || ' '}
        </mark>
        {text.slice(at + wrong.length, at + wrong.length + context)}
      </p>
    </Notice>
  );
}
