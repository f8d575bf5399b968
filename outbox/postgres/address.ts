import { readPostgresUrl } from '@/contract/postgres-url/read-url';
import { serversOf } from '@/driver/open-client';
import type { Outbox } from '@/outbox/outbox';

/** Where the driver connects for a URL, which its keys and the environment can change. */
export function addressOf(url: string): Outbox['address'] {
  try {
    const parsed = readPostgresUrl(url);
    const { servers, database } = serversOf(parsed);
    return { server: servers.join(), database, searchPath: parsed.keys.search_path };
  } catch {
    // The first connection reports what is wrong with it, as a failure of this source alone.
    return { server: url.replace(/\/\/[^/?]*@|\?.*/gs, ''), database: '' };
  }
}
