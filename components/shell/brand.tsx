import { Upload } from 'lucide-react';
import type { ReactNode } from 'react';

export function Brand(): ReactNode {
  return (
    <span className="flex items-center gap-2 text-base font-semibold tracking-tight">
      <span className="grid size-6 place-items-center rounded-md bg-accent-solid text-white">
        <Upload aria-hidden strokeWidth={2.75} className="size-3.5" />
      </span>
      Outbox Console
    </span>
  );
}
