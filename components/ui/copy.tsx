'use client';

import { clsx } from 'clsx';
import { Check, Copy } from 'lucide-react';
import { type ReactNode, useState } from 'react';

/** `label` says what is copied: "Copy id". */
export function CopyButton({ text, label }: { text: string; label: string }): ReactNode {
  const [copied, setCopied] = useState(false);
  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      setCopied(true);
      setTimeout(() => setCopied(false), 1500);
    } catch {
      // Over plain HTTP, a page has no clipboard.
      prompt(label, text);
    }
  }
  return (
    <button
      type="button"
      aria-label={copied ? 'Copied' : label}
      title={label}
      onClick={(event) => {
        event.stopPropagation();
        void copy();
      }}
      className="inline-grid size-6 shrink-0 place-items-center rounded text-muted hover:bg-line hover:text-ink"
    >
      {copied ? (
        <Check aria-hidden className="size-3.5 text-good" />
      ) : (
        <Copy aria-hidden className="size-3" />
      )}
    </button>
  );
}

/**
 * An id that is truncated to fit, with a button that copies all of it. `children`, such as a link, replaces
 * the text.
 */
export function Id({ value, children }: { value: string; children?: ReactNode }): ReactNode {
  return (
    <span className="-my-0.5 inline-flex max-w-full items-center gap-0.5 align-middle">
      <span title={value} className="truncate font-mono text-xs">
        {children ?? value}
      </span>
      <CopyButton text={value} label="Copy id" />
    </span>
  );
}

/** `label` says what it is: "SQL". */
export function CodeBlock({
  code,
  label,
  className,
}: {
  code: string;
  label: string;
  className?: string;
}): ReactNode {
  return (
    <div className="relative min-w-0 rounded-md border bg-canvas">
      <pre
        role="group"
        aria-label={label}
        tabIndex={0}
        className={clsx(
          'overflow-auto py-2 pr-9 pl-3 font-mono text-xs/5 wrap-anywhere whitespace-pre-wrap',
          className ?? 'max-h-96',
        )}
      >
        {code}
      </pre>
      <span className="absolute top-1.5 right-1.5">
        <CopyButton text={code} label={`Copy ${label}`} />
      </span>
    </div>
  );
}
