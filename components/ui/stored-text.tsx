import type { ReactNode } from 'react';

/** A column's text, where NULL and the empty text must not look alike. */
export function StoredText({ value }: { value: string | null }): ReactNode {
  return value || <span className="text-muted italic">{value === null ? 'NULL' : 'empty'}</span>;
}
