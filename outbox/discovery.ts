import type { z } from 'zod';
import type { sourceSettings } from '@/contract/config/source';

/** Something that inference has to tell the reader about one setting of the source. */
export interface Note {
  /** The setting that it is printed above. */
  setting: 'table' | 'key' | 'where' | 'timezone' | 'rowSecurity' | 'columns' | 'states' | 'relay';
  text: string;
  /** The states and columns that could not be inferred. If this is absent, the note is an assumption. */
  unknown?: string[];
}

/** YAML to put under the source. A setting is absent where the mapping does not show what it should be. */
export interface Proposals {
  replay?: string;
  discard?: string;
  retention?: string;
}

export interface DiscoveredOutbox {
  /** With its schema, quoted where needed. */
  table: string;
  /** What tells it from the others: its schema unless that is the default one, its table, and any queue. */
  nameParts: string[];
  /** With a `url`, these are a working source. */
  settings: Omit<z.input<typeof sourceSettings>, 'url'>;
  notes: Note[];
  /** The library whose preset it gets. */
  library?: string;
  proposals: Proposals;
}

export interface DiscoveredOutboxes {
  outboxes: DiscoveredOutbox[];
  /** A sentence for each outbox that could not be mapped, with what would mend that. */
  leftOut: string[];
}
