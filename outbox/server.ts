import type { SourceSettings } from '@/contract/config/source';
import type { Outbox } from './outbox';

export interface Schema {
  name: string;
  /** It has a table with the name of the source's. */
  hasTable: boolean;
}

/** One database server, which any number of sources may share. It owns every connection that they open to it. */
export interface Server {
  /** Connects on first use, so a source that is down holds nothing up. */
  openOutbox(settings: SourceSettings): Outbox;
  /** The schemas of a group's database. */
  listSchemas(group: SourceSettings): Promise<Schema[]>;
  /** A group's settings as they apply to the member in one schema. */
  settingsInSchema(group: SourceSettings, schema: string): SourceSettings;
  close(): Promise<void>;
}

/** The servers of one process. Sources, inboxes and checks whose URLs lead to one host and port share a `Server`. */
export interface Servers {
  at(url: string): Server;
  close(): Promise<void>;
}

/** What the console may open to one server at worst. A command with no store cannot count the replicas. */
export interface Demand {
  maxConnections: number;
  replicas?: number;
}
