import type { ReactNode } from 'react';

export function Row({
  title,
  note,
  children,
}: {
  title: ReactNode;
  note: ReactNode;
  children?: ReactNode;
}): ReactNode {
  return (
    <li className="flex items-center justify-between gap-3 px-4 py-2">
      <div className="min-w-0 wrap-anywhere">
        <p className="font-medium">{title}</p>
        <p className="text-muted">{note}</p>
      </div>
      {children}
    </li>
  );
}
