import type { z } from 'zod';
import type { sourceSettings } from '@/contract/config/source';
import type { OpenQuestion } from '@/contract/open-question';
import { ConsoleError } from '@/contract/errors';

/** Something that inference has to tell the reader about a source. */
export interface Note {
  text: string;
  /** The states and columns that could not be inferred. If this is absent, the note is an assumption. */
  unknown?: string[];
  /** What to ask the application's team, if the note is a guess that figures rest on. */
  question?: OpenQuestion;
}

/** The statement with which the relay picks its rows, as it was pasted. */
export interface RelayQuery {
  text: string;
  /** Its parameters' values, by name or number. */
  values: Record<string, string>;
}

export interface DiscoveryRequest {
  /** Only these tables. Default: all that look like outboxes. */
  tables?: string[];
  relayQuery?: RelayQuery;
}

/** The relay's query has parameters that decide which rows it picks, and no value was given for them. */
export class MissingValues extends ConsoleError {
  constructor(readonly parameters: { name: string; usedIn: string }[]) {
    const lines = parameters.map(({ name, usedIn }) => `  --param ${name}=VALUE   for ${usedIn}`);
    super(
      'invalid-input',
      ["Which rows the relay picks depends on its query's parameters. Give their values:", ...lines].join(
        '\n',
      ),
    );
  }
}

/** YAML to put under the source. A setting is absent where the mapping does not show what it should be. */
export interface Proposals {
  replay?: string;
  discard?: string;
  retention?: string;
  /** Why there is no `replay`. */
  whyNoReplay?: string;
}

export interface DiscoveredOutbox {
  /** For people to read: with its schema, or with the pattern of its group. */
  table: string;
  /** For a group: its schemas. */
  members?: string[];
  /** What tells it from the others: its schema unless that is the default one, its table, and any queue. */
  nameParts: string[];
  /** With a `url`, these are a working source. */
  settings: Omit<z.input<typeof sourceSettings>, 'url'>;
  notes: Note[];
  /** The library whose preset it gets. */
  library?: string;
  /** Its states come from the relay's query, and not from guesses at names. */
  isFromRelayQuery?: boolean;
  proposals: Proposals;
  /** The GRANT statements that the role lacks for repairs. */
  grants: string[];
  /** Statements that the server has seen, and that look like its relay's query. */
  relayQueries: string[];
}

export interface DiscoveredOutboxes {
  outboxes: DiscoveredOutbox[];
  /** A sentence for each outbox that could not be mapped, with what would mend that. */
  leftOut: string[];
}
