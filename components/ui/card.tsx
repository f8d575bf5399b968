import { clsx } from 'clsx';
import { type ReactNode, useId } from 'react';

interface CardProps {
  /** Names the card as a region. */
  title?: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
  /** On a phone the actions have a line of their own, however many of them have loaded. */
  manyActions?: boolean;
  /** No padding: for a table or a list that runs from edge to edge. */
  flush?: boolean;
  className?: string;
  children?: ReactNode;
}

export function Card({
  title,
  description,
  actions,
  manyActions,
  flush,
  className,
  children,
}: CardProps): ReactNode {
  const titleId = useId();
  return (
    <section
      aria-labelledby={title ? titleId : undefined}
      className={clsx('min-w-0 overflow-clip rounded-lg border bg-surface', className)}
    >
      {title && (
        <div className="flex min-h-11 flex-wrap items-center gap-x-3 gap-y-0.5 border-b px-4 py-1.5 last:border-b-0">
          <h2 id={titleId} className="min-w-0 py-1 font-semibold wrap-anywhere">
            {title}
          </h2>
          {description && <div className="min-w-0 py-1 text-muted">{description}</div>}
          {actions && (
            <div
              className={clsx(
                'ml-auto flex flex-wrap items-center gap-2',
                manyActions && 'justify-end max-md:basis-full',
              )}
            >
              {actions}
            </div>
          )}
        </div>
      )}
      {children && <div className={clsx(!flush && 'p-4')}>{children}</div>}
    </section>
  );
}
