import { sourceSettings } from '@/contract/config/source';
import { postgresUrl } from '@/contract/config/values';
import { ConsoleError } from '@/contract/errors';
import { connect, type Connection } from '@/outbox/postgres/connection';
import { findOutboxes, type FoundOutbox } from '@/outbox/postgres/discovery/find-outboxes';
import { type Proposals, proposeRepairs } from '@/outbox/postgres/discovery/propose-repairs';
import { resolveMapping } from '@/outbox/postgres/mapping';
import { applyPresets } from '@/outbox/presets/apply-preset';
import { isSourceError } from '@/outbox/source-error';
import { sourceNames } from './source-names';

export interface DiscoveredSource extends FoundOutbox {
  name: string;
  proposals: Proposals;
}

export interface Discovery {
  url: string;
  sources: DiscoveredSource[];
  leftOut: string[];
}

/** The notes as the settings that show them in the console. A preset brings its own. */
function withNotes({ settings, notes }: FoundOutbox): FoundOutbox['settings'] {
  if (settings.preset) return settings;
  const assumptions = notes.map(({ text }) => text);
  const unavailable = notes.flatMap(({ unknown = [], text }) => unknown.map((name) => [name, text]));
  return {
    ...settings,
    assumptions: assumptions.length > 0 ? assumptions : undefined,
    unavailable: unavailable.length > 0 ? Object.fromEntries(unavailable) : undefined,
  };
}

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

/** Finds and maps the outboxes of a database, or only the named tables. It reads, and fails if it finds none. */
export async function discoverSources(givenUrl: string, tables: string[] = []): Promise<Discovery> {
  const { data: url, error } = postgresUrl.safeParse(givenUrl);
  if (url === undefined)
    throw new ConsoleError('invalid-input', `POSTGRES_URL: ${error?.issues[0]?.message}.`);
  const connection = connect({ url });
  try {
    const { outboxes, leftOut } = await findOutboxes(connection, tables);
    if (outboxes.length === 0) {
      const nothing = 'No table of this database looks like an outbox. Name yours with --table NAME.';
      throw new ConsoleError('not-found', leftOut.join('\n') || nothing);
    }
    const names = sourceNames(outboxes);
    const sources: DiscoveredSource[] = [];
    for (const [index, outbox] of outboxes.entries()) {
      sources.push({
        ...outbox,
        name: names[index] ?? '',
        settings: withNotes(outbox),
        proposals: await proposalsFor(connection, url, outbox),
      });
    }
    return { url, sources, leftOut };
  } finally {
    await connection.close();
  }
}
