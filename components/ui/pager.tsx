import { ChevronRight, ChevronsLeft } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from './button';

interface PagerProps {
  cursor: string | null;
  nextCursor: string | null;
  /** The caller should add the cursor to the browser's history, because Back is the only way to the previous page. */
  onChange: (cursor: string | null) => unknown;
}

export function Pager({ cursor, nextCursor, onChange }: PagerProps): ReactNode {
  if (!cursor && !nextCursor) return null;
  return (
    <div className="flex justify-end gap-2 border-t px-4 py-2">
      <Button repeatable size="sm" icon={ChevronsLeft} disabled={!cursor} onClick={() => onChange(null)}>
        First page
      </Button>
      <Button repeatable size="sm" disabled={!nextCursor} onClick={() => onChange(nextCursor)}>
        Next page
        <ChevronRight aria-hidden />
      </Button>
    </div>
  );
}
