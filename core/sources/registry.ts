import { isDeepStrictEqual } from 'node:util';
import type { Config } from '@/contract/config/config';
import type { SourceSettings } from '@/contract/config/source';
import type { SourceId } from '@/db/schema/sources';
import type { Servers } from '@/outbox/server';
import type { Source } from './source';

/** Owns the sources of a process, and through their servers their connections. */
export interface Registry {
  /** By name, in the config's order. It is always the same map, so every holder sees what `replace` has done. */
  sources: ReadonlyMap<string, Source>;
  /** Makes these the sources. One whose settings are the same as before keeps its connections. */
  replace(configured: Config['sources']): Promise<void>;
  close(): Promise<void>;
}

/** The ids of the sources with these names. */
export type IdLookup = (configured: Config['sources']) => Promise<Map<string, SourceId>>;

export function openRegistry(servers: Servers, lookUpIds: IdLookup): Registry {
  const sources = new Map<string, Source>();

  function open(id: SourceId, name: string, settings: SourceSettings): Source {
    const before = sources.get(name);
    if (before?.id === id && isDeepStrictEqual(before.settings, settings)) return before;
    const server = servers.at(settings.url);
    return { id, name, settings, server, outbox: server.openOutbox(settings) };
  }

  return {
    sources,
    async replace(configured) {
      const ids = await lookUpIds(configured);
      const next = Object.entries(configured).map(([name, settings]) => {
        const id = ids.get(name);
        if (id === undefined) throw new Error(`The source ${name} has no id.`);
        return open(id, name, settings);
      });
      const dropped = [...sources.values()].filter((source) => !next.includes(source));
      sources.clear();
      for (const source of next) sources.set(source.name, source);
      await Promise.all(dropped.map(({ outbox }) => outbox.close()));
    },
    close: () => servers.close(),
  };
}
