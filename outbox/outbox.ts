import type { Check } from '@/contract/api/doctor';
import type { Batches } from './batches';
import type { Changes } from './changes';
import type { HealthReader } from './health';
import type { Messages } from './messages';
import type { Reconciliation } from './reconciliation';
import type { Sweeps } from './sweeps';
import type { Undoing } from './undoing';

/** All that `core/` can ask of a source's database, in the product's own types. `postgres/` implements it. */
export interface Outbox {
  changes: Changes;
  sweeps: Sweeps;
  undoing: Undoing;
  batches: Batches;
  health: HealthReader;
  messages: Messages;
  reconciliation: Reconciliation;
  /** Checks the source's settings against its database. It only reads, and each read is bounded. */
  doctor(): Promise<Check[]>;
  close(): Promise<void>;
}
