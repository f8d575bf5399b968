import { useState } from 'react';
import type { MessageSummary } from '@/contract/message';

export interface RowSelection {
  /** While any is selected, the rows as they were when the first one was. */
  heldRows?: MessageSummary[];
  selected: ReadonlySet<MessageSummary>;
  /** With `range`, every row from the one toggled before takes this one's new value. */
  toggle(rows: MessageSummary[], index: number, range?: boolean): void;
  selectAll(rows: MessageSummary[]): void;
  clear(): void;
}

const nothing = { selected: new Set<MessageSummary>() };

export function useRowSelection(): RowSelection {
  const [{ heldRows, selected, anchor }, set] = useState<
    Pick<RowSelection, 'heldRows' | 'selected'> & { anchor?: number }
  >(nothing);
  return {
    heldRows,
    selected,
    toggle(rows, index, range) {
      const from = range ? (anchor ?? index) : index;
      const wanted = !rows.some((row, at) => at === index && selected.has(row));
      const isTouched = (at: number): boolean => at >= Math.min(from, index) && at <= Math.max(from, index);
      const chosen = rows.filter((row, at) => (isTouched(at) ? wanted : selected.has(row)));
      set(chosen.length === 0 ? nothing : { heldRows: rows, selected: new Set(chosen), anchor: index });
    },
    selectAll: (rows) => set({ heldRows: rows, selected: new Set(rows) }),
    clear: () => set(nothing),
  };
}
