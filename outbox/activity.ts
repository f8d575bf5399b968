/** What the server's other sessions are doing at one moment, as far as the console's role may see it. */
export interface Activity {
  /** It differs from the last reading's if another session has done anything that shows. */
  trace: string;
  /** Sessions in a statement, or in a transaction that has written. */
  working: number;
  /** Sessions that wait for the log or for a disk. Without `pg_read_all_stats` it is 0. */
  waiting: number;
  /** How long the slowest statement on the outbox has run. Without `pg_read_all_stats` it is 0. */
  relayMs: number;
  standbyLagMs: number;
}

/** What a batch saw of its server. A reading is null where the server refuses it. */
export interface BatchLoad {
  /** After the rest, and so what is usual. */
  before: Activity | null;
  /** Right after the rows were changed. */
  after: Activity | null;
  /** How long the server worked for it. */
  workMs: number;
  /** Between its slices. */
  restedMs?: number;
  /** Whoever committed at the same moment waited for the same write of the log. */
  commitMs?: number;
}
