import type { ReactNode } from 'react';
import type { Diff } from '@/contract/operation';

const sides = [
  { sign: '−', label: 'before', hidden: 'added' },
  { sign: '+', label: 'after', hidden: 'removed' },
] as const;

function Part({ type, text }: Diff['parts'][number]): ReactNode {
  if (type === 'removed')
    return <del className="rounded-sm bg-bad-soft font-semibold text-bad no-underline">{text}</del>;
  return type === 'added' ? (
    <ins className="rounded-sm bg-good-soft font-semibold text-good no-underline">{text}</ins>
  ) : (
    text
  );
}

/** Each text before and after, with what differs marked. */
export function Diffs({ diffs }: { diffs: Diff[] }): ReactNode {
  return diffs.map(({ field, parts }) => (
    <div key={field} className="mt-2 overflow-clip rounded-md border font-mono text-xs/5">
      <p className="border-b bg-canvas px-2 py-0.5 text-muted">{field}</p>
      {sides.map(({ sign, label, hidden }) => (
        <div
          key={label}
          role="group"
          aria-label={`${field} ${label}`}
          className="flex gap-2 px-2 py-1 not-last:border-b"
        >
          <span aria-hidden className="text-muted select-none">
            {sign}
          </span>
          <p className="min-w-0 wrap-anywhere whitespace-pre-wrap">
            {parts.map((part, index) => part.type !== hidden && <Part key={index} {...part} />)}
          </p>
        </div>
      ))}
    </div>
  ));
}
