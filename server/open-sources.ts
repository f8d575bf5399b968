import type { Config } from '@/contract/config/config';
import { registerSources } from '@/core/sources/register-sources';
import { openRegistry, type Registry } from '@/core/sources/registry';
import type { SourceId } from '@/db/schema/sources';
import type { Store } from '@/db/store';
import { postgresServers } from '@/outbox/postgres/postgres-servers';

/** The config's sources, with their ids from the store. A command that needs no store uses their names as ids. */
export async function openSources(configured: Config['sources'], store?: Store): Promise<Registry> {
  const registry = openRegistry(postgresServers(), async (sources) =>
    store
      ? registerSources(store, sources)
      : new Map(Object.keys(sources).map((name) => [name, name as SourceId])),
  );
  await registry.replace(configured);
  return registry;
}
