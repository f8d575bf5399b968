import { clsx } from 'clsx';
import type { ReactNode } from 'react';

/** The text of the control with this name; empty if there is none. */
export type FormValues = (name: string) => string;

interface FormProps {
  onSubmit: (valueOf: FormValues) => unknown;
  /** Default: a column of fields. */
  className?: string;
  children: ReactNode;
}

export function Form({ onSubmit, className, children }: FormProps): ReactNode {
  return (
    <form
      // If the form is submitted before the script has loaded, a GET would put a password in the URL.
      method="post"
      className={clsx(className ?? 'flex flex-col gap-3')}
      onSubmit={(event) => {
        event.preventDefault();
        const values = new FormData(event.currentTarget);
        onSubmit((name) => String(values.get(name) ?? ''));
      }}
    >
      {children}
    </form>
  );
}
