/** One pace for the batches of all parts, some of which run at the same time. */
export interface SharedPace {
  /** Until the next batch may start. The pace is given each time, so that a change of it cuts a long rest short. */
  msUntilDue(rowsPerSecond: number | null): number;
  /** A batch is counted at its largest before it starts, and corrected afterwards. */
  count(rows: number): void;
}

export function sharedPace(): SharedPace {
  let rowsAhead = 0;
  let at = Date.now();
  return {
    msUntilDue(rowsPerSecond) {
      const now = Date.now();
      rowsAhead = rowsPerSecond === null ? 0 : Math.max(rowsAhead - ((now - at) * rowsPerSecond) / 1000, 0);
      at = now;
      return rowsPerSecond === null ? 0 : (rowsAhead / rowsPerSecond) * 1000;
    },
    count: (rows) => void (rowsAhead = Math.max(rowsAhead + rows, 0)),
  };
}
