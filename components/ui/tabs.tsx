import { clsx } from 'clsx';
import type { ReactNode } from 'react';
import { Link } from './link';

/** Tabs that are pages: each is a link. */
export function Tabs(props: {
  label: string;
  tabs: { href: string; label: ReactNode; current: boolean }[];
}): ReactNode {
  return (
    <nav
      aria-label={props.label}
      className="flex gap-5 overflow-x-auto shadow-[inset_0_-1px_var(--color-line)]"
    >
      {props.tabs.map(({ href, label, current }) => (
        <Link
          key={href}
          href={href}
          aria-current={current ? 'page' : undefined}
          className={clsx(
            'flex h-9 items-center gap-1.5 border-b-2 font-medium whitespace-nowrap -outline-offset-2',
            current ? 'border-ink' : 'border-transparent text-muted hover:text-ink',
          )}
        >
          {label}
        </Link>
      ))}
    </nav>
  );
}

interface SegmentedProps<Value> {
  label: string;
  options: readonly { value: Value; label: ReactNode }[];
  value: Value;
  onChange: (value: Value) => unknown;
}

/** One of a few views of the same thing, such as a time range. */
export function Segmented<Value extends string>(props: SegmentedProps<Value>): ReactNode {
  return (
    <div
      role="group"
      aria-label={props.label}
      className="inline-flex max-w-full overflow-x-auto rounded-md bg-sunken p-0.5"
    >
      {props.options.map(({ value, label }) => (
        <button
          key={value}
          type="button"
          aria-pressed={value === props.value}
          onClick={() => props.onChange(value)}
          className={clsx(
            'flex h-7 items-center gap-1.5 rounded border px-2.5 text-xs font-medium whitespace-nowrap -outline-offset-2',
            value === props.value ? 'bg-surface' : 'border-transparent text-muted hover:text-ink',
          )}
        >
          {label}
        </button>
      ))}
    </div>
  );
}
