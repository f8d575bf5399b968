import type { SourceSettings } from '@/contract/config/source';
import type { Outbox } from './outbox';

/** One database server, which any number of sources may share. It owns every connection that they open to it. */
export interface Server {
  /** Connects on first use, so a source that is down holds nothing up. */
  openOutbox(settings: SourceSettings): Outbox;
  close(): Promise<void>;
}

/** The servers of one process. Sources, inboxes and checks whose URLs lead to one host and port share a `Server`. */
export interface Servers {
  at(url: string): Server;
  close(): Promise<void>;
}
