'use client';

import { clsx } from 'clsx';
import { createContext, type ReactNode, use, useState } from 'react';
import { ApiError } from '@/components/api/client';
import { capitalize } from './format';

/** The text of the control with this name; empty if there is none. */
export type FormValues = (name: string) => string;

interface FormProps {
  onSubmit: (valueOf: FormValues) => unknown;
  /** Default: a column of fields. */
  className?: string;
  children: ReactNode;
}

const FormElement = createContext<HTMLFormElement | null>(null);

/** The label of the control that is named like the path's last key; or else that key in words: "Older than". */
function labelOf(form: HTMLFormElement | null, path: string): string {
  const name = path.split('.').findLast((key) => !/^\d+$/.test(key)) ?? path;
  const control = form?.elements.namedItem(name);
  const label =
    control && 'labels' in control ? (control as HTMLInputElement).labels?.[0]?.textContent : undefined;
  return label ?? capitalize(name.replace(/[A-Z]/g, ' $&').toLowerCase());
}

/** The error's message, with the fields that it names called what the surrounding form calls them. */
export function useErrorMessage(error: Error | null): string | undefined {
  const form = use(FormElement);
  if (!(error instanceof ApiError) || error.fields.length === 0) return error?.message;
  return error.fields
    .map(({ path, problem }) => `${labelOf(form, path)}: ${problem.replace(/\.$/, '')}.`)
    .join(' ');
}

export function Form({ onSubmit, className, children }: FormProps): ReactNode {
  const [element, setElement] = useState<HTMLFormElement | null>(null);
  return (
    <form
      ref={setElement}
      // If the form is submitted before the script has loaded, a GET would put a password in the URL.
      method="post"
      className={clsx(className ?? 'flex flex-col gap-3')}
      onSubmit={(event) => {
        event.preventDefault();
        const values = new FormData(event.currentTarget);
        onSubmit((name) => String(values.get(name) ?? ''));
      }}
    >
      <FormElement value={element}>{children}</FormElement>
    </form>
  );
}
