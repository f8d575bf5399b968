import { clsx } from 'clsx';
import { ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { JsonNode } from '@/contract/json-tree';
import { maskMark } from '@/contract/masking';
import { countOf } from '@/contract/wording';

const openDepth = 3;
const shownAtOnce = 100;
/** Larger objects and arrays start folded, so that one screenful is all that is drawn. */
const largestOpen = 20;

function Scalar({ text }: { text: string }): ReactNode {
  const look =
    text === `"${maskMark}"`
      ? 'rounded bg-line px-1 text-muted'
      : text.startsWith('"')
        ? undefined
        : 'text-accent';
  return <span className={look}>{text}</span>;
}

function Branch({ node, name, depth }: { node: JsonNode; name?: string; depth: number }): ReactNode {
  const { text, children, cut } = node;
  const [open, setOpen] = useState(
    depth === 0 || (depth < openDepth && (children?.length ?? 0) <= largestOpen),
  );
  const [shown, setShown] = useState(shownAtOnce);
  const label = name !== undefined && <span className="text-muted">{name}: </span>;
  if (!children?.length) {
    return (
      <div className="py-0.5 pl-4 wrap-anywhere whitespace-pre-wrap">
        {label}
        <Scalar text={children ? (text === '{' ? '{}' : '[]') : text} />
      </div>
    );
  }
  const size = `${cut ? 'at least ' : ''}${countOf(children.length, text === '{' ? 'key' : 'item')}`;
  return (
    <div>
      <button
        type="button"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
        className="flex min-h-6 items-center rounded text-left wrap-anywhere hover:bg-line/60"
      >
        <ChevronRight aria-hidden className={clsx('mr-1 size-3 shrink-0 text-muted', open && 'rotate-90')} />
        <span>
          {label}
          {text === '{' ? `{ ${size} }` : `[ ${size} ]`}
        </span>
      </button>
      {open && (
        <div className="ml-1.5 border-l pl-1.5">
          {children.slice(0, shown).map((child, index) => (
            <Branch key={index} node={child} name={child.key ?? String(index)} depth={depth + 1} />
          ))}
          {children.length > shown && (
            <button type="button" onClick={() => setShown(shown + shownAtOnce)} className="link ml-4 min-h-6">
              Show {Math.min(shownAtOnce, children.length - shown)} more
            </button>
          )}
        </div>
      )}
    </div>
  );
}

/** A folding tree whose scalars are their stored text. */
export function JsonView({ root, label }: { root: JsonNode; label: string }): ReactNode {
  return (
    <div
      role="group"
      aria-label={label}
      tabIndex={0}
      className="max-h-120 overflow-auto rounded-md border bg-canvas p-2 font-mono text-xs/5"
    >
      <Branch node={root} depth={0} />
    </div>
  );
}
