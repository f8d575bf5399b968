import type { Config } from '@/contract/config/config';
import { noRecords, storedRecords } from '@/core/sources/register-sources';
import { openRegistry, type Registry, type SourceRecords } from '@/core/sources/registry';
import type { Store } from '@/db/store';
import { postgresServers } from '@/outbox/postgres/postgres-servers';

/** It has no sources yet. */
export function newRegistry(records: SourceRecords, maxConnections?: () => number): Registry {
  return openRegistry(postgresServers(maxConnections), records);
}

/** The config's sources, with their ids from the store. A command that needs no store uses their names as ids. */
export async function openSources(
  configured: Config['sources'],
  store?: Store,
  maxConnections?: () => number,
): Promise<Registry> {
  const registry = newRegistry(store ? storedRecords(store) : noRecords, maxConnections);
  await registry.replace(configured);
  return registry;
}
