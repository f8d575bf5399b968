import type { ReactNode } from 'react';
import { Link } from './link';

interface PageProps {
  title: ReactNode;
  /** The screen above this one. */
  parent?: { href: string; label: string };
  /** Shown beside the title. */
  badges?: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

/** A screen: its heading, and its parts one below the other. */
export function Page({ title, parent, badges, description, actions, children }: PageProps): ReactNode {
  return (
    <div className="flex flex-col gap-4">
      <div className="flex flex-wrap items-start justify-between gap-x-4 gap-y-2">
        <div className="min-w-0">
          <div className="flex min-h-8 flex-wrap items-center gap-x-2.5 gap-y-1">
            {parent && (
              <span className="flex gap-2.5 text-lg text-muted max-md:hidden">
                <Link href={parent.href} className="hover:text-ink">
                  {parent.label}
                </Link>
                <span aria-hidden>/</span>
              </span>
            )}
            <h1 className="text-lg font-semibold tracking-tight wrap-anywhere">{title}</h1>
            {badges}
          </div>
          {description && <div className="text-muted">{description}</div>}
        </div>
        {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
      </div>
      {children}
    </div>
  );
}
