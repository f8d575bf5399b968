/** All that `core/` can ask of a source's database, in the product's own types. `postgres/` implements it. */
export interface Outbox {
  close(): Promise<void>;
}
