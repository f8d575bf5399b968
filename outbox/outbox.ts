import type { Check } from '@/contract/api/doctor';
import type { ChangeSummary } from '@/contract/change-summary';
import type { Incarnation } from '@/contract/incarnation';
import type { Archived } from './archived';
import type { Batches } from './batches';
import type { Changes } from './changes';
import type { HealthReader } from './health';
import type { Holds } from './holds';
import type { Messages } from './messages';
import type { Partitions } from './partitions';
import type { Reconciliation } from './reconciliation';
import type { Resending } from './resending';
import type { Demand } from './server';
import type { Sweeps } from './sweeps';
import type { Undoing } from './undoing';

/** All that `core/` can ask of a source's database, in the product's own types. `postgres/` implements it. */
export interface Outbox {
  /** Where the driver connects. */
  address: { server: string; database: string; searchPath?: string };
  /** Of the database, and of a change's tables if one is given. It fails on a standby. */
  incarnation(changeSummary?: ChangeSummary): Promise<Incarnation>;
  changes: Changes;
  sweeps: Sweeps;
  partitions: Partitions;
  holds: Holds;
  undoing: Undoing;
  archived: Archived;
  resending: Resending;
  batches: Batches;
  health: HealthReader;
  messages: Messages;
  reconciliation: Reconciliation;
  /** Checks the source's settings against its database. It only reads, and each read is bounded. */
  doctor(demand: Demand): Promise<Check[]>;
  close(): Promise<void>;
}
