import { sourceSettings } from '@/contract/config/source';
import type { DiscoveredOutbox, DiscoveredOutboxes, Proposals } from '@/outbox/discovery';
import { connect, type Connection } from '@/outbox/postgres/connection';
import { resolveMapping } from '@/outbox/postgres/mapping';
import { applyPresets } from '@/outbox/presets/apply-preset';
import { isSourceError } from '@/outbox/source-error';
import { findOutboxes, type FoundOutbox } from './find-outboxes';
import { proposeRepairs } from './propose-repairs';

async function proposalsFor(
  connection: Connection,
  url: string,
  { settings }: FoundOutbox,
): Promise<Proposals> {
  const { config } = applyPresets({ sources: { found: { url, ...settings } } });
  const parsed = sourceSettings.parse((config as { sources: { found: unknown } }).sources.found);
  try {
    return await connection.read(async (transaction) =>
      proposeRepairs(transaction, await resolveMapping(transaction, parsed)),
    );
  } catch (error) {
    // A preset's other tables may be closed to this role. The doctor says so; the source is still worth printing.
    if (isSourceError(error) && error.failure !== 'unreachable') return {};
    throw error;
  }
}

/** Finds and maps the outboxes of a database, or only the named tables. It only reads. */
export async function discoverOutboxes(url: string, tables: string[]): Promise<DiscoveredOutboxes> {
  const connection = connect({ url });
  try {
    const { outboxes: found, leftOut } = await findOutboxes(connection, tables);
    const outboxes: DiscoveredOutbox[] = [];
    for (const outbox of found) {
      const {
        shape: { schema, name, qualified },
        label,
        settings,
        notes,
        library,
      } = outbox;
      const nameParts = [schema === 'public' ? undefined : schema, name, label].filter(
        (part) => part !== undefined,
      );
      outboxes.push({
        table: qualified,
        nameParts,
        settings,
        notes,
        library,
        proposals: await proposalsFor(connection, url, outbox),
      });
    }
    return { outboxes, leftOut };
  } finally {
    await connection.close();
  }
}
