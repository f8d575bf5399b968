import { postgresUrl } from '@/contract/config/values';
import { ConsoleError } from '@/contract/errors';
import { discoverOutboxes } from '@/outbox/discover';
import type { DiscoveredOutbox, DiscoveryRequest } from '@/outbox/discovery';
import { sourceNames } from './source-names';

export interface DiscoveredSource extends DiscoveredOutbox {
  name: string;
}

export interface Discovery {
  url: string;
  sources: DiscoveredSource[];
  leftOut: string[];
}

/** The notes as the settings that show them in the console. A preset brings its own. */
function withNotes({ settings, notes }: DiscoveredOutbox): DiscoveredOutbox['settings'] {
  if (settings.preset) return settings;
  const assumptions = [...new Set(notes.map(({ text }) => text))];
  const openQuestions = [
    ...new Map(notes.flatMap(({ question }) => (question ? [[question.question, question]] : []))).values(),
  ];
  const unavailable = notes.flatMap(({ unknown = [], text }) => unknown.map((name) => [name, text]));
  return {
    ...settings,
    assumptions: assumptions.length > 0 ? assumptions : undefined,
    openQuestions: openQuestions.length > 0 ? openQuestions : undefined,
    unavailable: unavailable.length > 0 ? Object.fromEntries(unavailable) : undefined,
  };
}

/** Finds and maps the outboxes of a database, or only the named tables. It reads, and fails if it finds none. */
export async function discoverSources(givenUrl: string, request: DiscoveryRequest = {}): Promise<Discovery> {
  const { data: url, error } = postgresUrl.safeParse(givenUrl);
  if (url === undefined)
    throw new ConsoleError('invalid-input', `POSTGRES_URL: ${error?.issues[0]?.message}.`);
  const { outboxes, leftOut } = await discoverOutboxes(url, request);
  if (outboxes.length === 0) {
    const nothing =
      "No table of this database looks like an outbox. Name yours with --table NAME, or give its relay's query with --relay-query SQL.";
    throw new ConsoleError('not-found', leftOut.join('\n') || nothing);
  }
  const names = sourceNames(outboxes);
  const sources = outboxes.map((outbox, index) => ({
    ...outbox,
    name: names[index] ?? '',
    settings: withNotes(outbox),
  }));
  return { url, sources, leftOut };
}
