import type { Setup, SetupSource } from '@/contract/api/setup';
import { mappedStates } from '@/contract/states';
import type { DiscoveredSource, Discovery } from './discover-sources';
import { printConfig, relayQueryOption } from './print-config';

function describeSource({
  name,
  table,
  library,
  isFromRelayQuery,
  settings,
  notes,
  relayQueries,
}: DiscoveredSource): SetupSource {
  const states = mappedStates.flatMap((state) => {
    const rows = settings.states?.[state];
    return rows === undefined
      ? []
      : [{ state, rows: typeof rows === 'object' ? `every row of ${rows.table}` : String(rows) }];
  });
  return {
    name,
    table,
    origin: library ? 'preset' : isFromRelayQuery ? 'relayQuery' : 'table',
    states,
    assumptions: [...new Set(notes.map(({ text }) => text))],
    openQuestions: (settings.openQuestions ?? []).map(({ question, affects = [] }) => ({
      question,
      affects,
    })),
    relayQueryOptions: relayQueries.map(relayQueryOption),
  };
}

/** What someone who started with a URL needs in order to go on with a config. */
export function describeSetup(discovery: Discovery): Setup {
  return {
    sources: discovery.sources.map(describeSource),
    leftOut: discovery.leftOut,
    config: printConfig(discovery),
    grants: [...new Set(discovery.sources.flatMap(({ grants }) => grants))],
  };
}
