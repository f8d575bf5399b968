/** Which tables of which database a source names, however its settings spell them. Each part is opaque text. */
export interface TableIdentity {
  /** As in an `Incarnation`. */
  system: string | null;
  database: string;
  /** The names and ids of its tables, and of those behind its views. */
  tables: string[];
  /** The same for the tables of which they are partitions or children. */
  parents: string[];
}

/** Where a source's rows are. Until its server has answered, only the address is known, and `tables` is empty. */
export interface Place extends TableIdentity {
  connectionHash: string;
}

/** A hash of what each part of a hold meant in the mapping under which it was placed. */
export type HoldColumns = Record<'aggregate' | 'type' | 'createdAt', string>;
