'use client';

import { clsx } from 'clsx';
import { type ComponentProps, createContext, type ReactNode, use, useId } from 'react';

const FieldIds = createContext<{ id?: string; 'aria-describedby'?: string }>({});

/** Labels the one control inside it. */
export function Field(props: {
  label: ReactNode;
  hint?: ReactNode;
  className?: string;
  children: ReactNode;
}): ReactNode {
  const id = useId();
  const hintId = props.hint ? `${id}-hint` : undefined;
  return (
    <div className={clsx('flex min-w-0 flex-col gap-1', props.className)}>
      <label htmlFor={id} className="text-xs font-medium">
        {props.label}
      </label>
      <FieldIds value={{ id, 'aria-describedby': hintId }}>{props.children}</FieldIds>
      {props.hint && (
        <p id={hintId} className="text-xs text-muted">
          {props.hint}
        </p>
      )}
    </div>
  );
}

// 16px on a phone, where anything smaller makes the browser zoom in.
const control =
  'h-8 min-w-0 rounded-md border border-line-strong bg-surface px-2.5 -outline-offset-1 placeholder:text-muted disabled:opacity-50 max-md:h-11 max-md:text-[1rem]';

export function Input({ className, ...rest }: ComponentProps<'input'>): ReactNode {
  return <input {...use(FieldIds)} {...rest} className={clsx(control, className)} />;
}

export function Select({ className, ...rest }: ComponentProps<'select'>): ReactNode {
  return <select {...use(FieldIds)} {...rest} className={clsx(control, 'select-arrow pr-7', className)} />;
}

/** Without a `label`, give it an `aria-label`. */
export function Checkbox({ label, ...rest }: ComponentProps<'input'> & { label?: ReactNode }): ReactNode {
  const box = <input type="checkbox" {...rest} className="size-4 shrink-0 align-middle" />;
  return label ? (
    <label className="flex items-center gap-2">
      {box}
      {label}
    </label>
  ) : (
    box
  );
}
