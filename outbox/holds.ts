import type { HoldFilter } from '@/contract/api/retention';
import type { TableIdentity } from '@/contract/place';

export interface HeldCount {
  held: number;
  /** Of the rows that were looked at, those that do not match. */
  others: number;
  /** False if counting took too long, and only some rows were looked at. */
  isExact: boolean;
}

/** The reading for holds. It works on a standby too. */
export interface Holds {
  identify(): Promise<TableIdentity>;
  /** Over the source's rows in every state. It takes a few seconds at most. */
  count(filter: HoldFilter): Promise<HeldCount>;
}
