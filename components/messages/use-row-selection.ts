import { useState } from 'react';
import type { MessageSummary } from '@/contract/message';

export interface RowSelection {
  /** The list as it was when the first row was selected. It is shown, unrefreshed, until the selection is cleared. */
  frozenRows?: MessageSummary[];
  selected: ReadonlySet<MessageSummary>;
  /** With `range` (a shift-click), all rows between the last toggled row and this one change too. */
  toggle(rows: MessageSummary[], index: number, range?: boolean): void;
  selectAll(rows: MessageSummary[]): void;
  clear(): void;
}

const nothing = { selected: new Set<MessageSummary>() };

export function useRowSelection(): RowSelection {
  const [{ frozenRows, selected, anchor }, set] = useState<
    Pick<RowSelection, 'frozenRows' | 'selected'> & { anchor?: number }
  >(nothing);
  return {
    frozenRows,
    selected,
    toggle(rows, index, range) {
      const from = range ? (anchor ?? index) : index;
      const wanted = !rows.some((row, at) => at === index && selected.has(row));
      const isTouched = (at: number): boolean => at >= Math.min(from, index) && at <= Math.max(from, index);
      const chosen = rows.filter((row, at) => (isTouched(at) ? wanted : selected.has(row)));
      set(chosen.length === 0 ? nothing : { frozenRows: rows, selected: new Set(chosen), anchor: index });
    },
    selectAll: (rows) => set({ frozenRows: rows, selected: new Set(rows) }),
    clear: () => set(nothing),
  };
}
