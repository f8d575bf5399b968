import type { Batches } from './batches';
import type { Changes } from './changes';
import type { Sweeps } from './sweeps';
import type { Undoing } from './undoing';

/** All that `core/` can ask of a source's database, in the product's own types. `postgres/` implements it. */
export interface Outbox {
  changes: Changes;
  sweeps: Sweeps;
  undoing: Undoing;
  batches: Batches;
  close(): Promise<void>;
}
