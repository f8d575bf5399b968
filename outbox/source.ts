import type { SourceSettings } from '@/contract/config/source';
import type { Outbox } from './outbox';
import { postgresOutbox } from './postgres/postgres-outbox';
import { openDatabase, type SourceDatabase } from './postgres/source-database';

export interface Source extends SourceDatabase {
  name: string;
  outbox: Outbox;
}

export function openSource(name: string, settings: SourceSettings): Source {
  const database = openDatabase(settings);
  return { ...database, name, outbox: postgresOutbox(database) };
}
