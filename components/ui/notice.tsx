'use client';

import { clsx } from 'clsx';
import type { ReactNode } from 'react';
import { useErrorMessage } from './form';
import { Prose } from './prose';
import { type Tone, tones } from './tone';

interface NoticeProps {
  tone: Tone;
  title?: ReactNode;
  /** The next step, beside the text. */
  action?: ReactNode;
  role?: 'alert' | 'status';
  children?: ReactNode;
}

export function Notice({ tone, title, action, role, children }: NoticeProps): ReactNode {
  const { icon: Icon, text, tint } = tones[tone];
  return (
    <div
      role={role}
      className={clsx('flex flex-wrap items-center gap-x-4 gap-y-2 rounded-md px-3 py-2', tint)}
    >
      <div className="flex min-w-0 grow basis-56 gap-2">
        <Icon aria-hidden className={clsx('mt-0.5 size-4 shrink-0', text)} />
        <div className="min-w-0 grow wrap-anywhere">
          {title && <p className="font-medium">{title}</p>}
          {typeof children === 'string' ? <Prose>{children}</Prose> : children}
        </div>
      </div>
      {action}
    </div>
  );
}

/** Why a request failed; nothing if it has not. */
export function ErrorNotice({ error }: { error: Error | null }): ReactNode {
  const message = useErrorMessage(error);
  return (
    error && (
      <Notice tone="bad" role="alert">
        {message}
      </Notice>
    )
  );
}
