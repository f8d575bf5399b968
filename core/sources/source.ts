import type { SourceSettings } from '@/contract/config/source';
import type { SourceId } from '@/db/schema/sources';
import type { Outbox } from '@/outbox/outbox';
import type { Server } from '@/outbox/server';

export interface Source {
  /** What the store knows it by. */
  id: SourceId;
  /** What the config, the API and people call it. */
  name: string;
  settings: SourceSettings;
  server: Server;
  outbox: Outbox;
}
