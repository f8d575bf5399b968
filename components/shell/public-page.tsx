import type { ReactNode } from 'react';
import { Brand } from './brand';

/** The frame of the screens that someone sees before they are signed in. */
export function PublicPage({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <main className="mx-auto flex max-w-sm flex-col items-center gap-6 px-4 pt-[14dvh] pb-8">
      <Brand />
      <div className="flex w-full flex-col gap-4 rounded-xl border bg-surface p-6 shadow-xs">
        <h1 className="text-lg font-semibold tracking-tight">{title}</h1>
        {children}
      </div>
    </main>
  );
}
