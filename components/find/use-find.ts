import { useQueries, type UseQueryResult } from '@tanstack/react-query';
import { useState } from 'react';
import { callApi } from '@/components/api/client';
import type { Match } from '@/contract/api/find';
import type { FoundMessages } from '@/contract/api/messages';
import type { FoundInArchive } from '@/contract/api/retention';
import { second } from '@/contract/duration';
import type { MessageSummary } from '@/contract/message';
import type { State } from '@/contract/states';
import { countOf } from '@/contract/wording';
import { inTurn } from './in-turn';

export const findEndpoints = ['findMessages', 'findArchived'] as const;

interface Request {
  endpoint: (typeof findEndpoints)[number];
  name: string;
  in: 'ids' | 'contents';
  cursor?: string;
}

type Answer = UseQueryResult<FoundMessages | FoundInArchive> & { request: Request };

export interface Found extends Pick<MessageSummary, 'id' | 'type' | 'aggregate' | 'createdAt'> {
  source: string;
  state: State | 'archived' | null;
  /** The most telling one. */
  match: Match;
}

export interface Finding {
  found: Found[];
  isSearching: boolean;
  hasMore: boolean;
  hasSearchedContents: boolean;
  searchContents(): void;
  /** Where time ran out, such as "the archive of orders". */
  unfinished: string[];
  keepSearching(): void;
  /** What could not be searched, in sentences. */
  gaps: string[];
}

function useAnswers(find: string, requests: Request[]): Answer[] {
  const results = useQueries({
    queries: requests.map(({ endpoint, ...input }) => ({
      queryKey: [endpoint, { ...input, find }],
      queryFn: ({ signal }: { signal: AbortSignal }) =>
        inTurn(() => callApi(endpoint, { ...input, find }, { signal })),
      staleTime: 15 * second,
      refetchOnWindowFocus: false,
      refetchOnReconnect: false,
    })),
  });
  return results.map((result, index) => ({ ...result, request: requests[index] as Request }));
}

const requestsFor = (sources: string[], within: Request['in']): Request[] =>
  sources.flatMap((name) => findEndpoints.map((endpoint) => ({ endpoint, name, in: within })));

const placeOf = ({ endpoint, name }: Request): string =>
  endpoint === 'findArchived' ? `the archive of ${name}` : name;

const searchOf = (request: Request): string => `${request.in} ${placeOf(request)}`;

/** Any number is some row's id, so such a match says little. */
export const isByChance = ({ field, value }: Match): boolean => field === 'id' && /^\d+$/.test(value);

function foundIn(answers: Answer[]): Found[] {
  const found = new Map<string, Found>();
  for (const { request, data } of answers) {
    for (const item of data?.items ?? []) {
      const state = 'archivedAt' in item ? 'archived' : item.state;
      const key = JSON.stringify([request.name, state, item.id]);
      const matches = [found.get(key)?.match ?? [], item.matches].flat();
      const match = matches.find((one) => !isByChance(one)) ?? matches[0];
      if (match) found.set(key, { ...item, source: request.name, state, match });
    }
  }
  return [...found.values()];
}

function gapsIn(answers: Answer[]): string[] {
  const sourcesByGap = new Map<string, Set<string>>();
  for (const { request, data, error } of answers) {
    const lost = data && 'lost' in data ? data.lost.reduce((sum, { rows }) => sum + rows, 0) : 0;
    const gaps = [
      ...(data?.notSearched ?? []),
      ...(lost > 0
        ? [`${countOf(lost, 'archived row')} in damaged or missing chunks could not be searched.`]
        : []),
      ...(error
        ? [
            `The ${request.endpoint === 'findArchived' ? 'archive' : 'table'} could not be searched. ${error.message}`,
          ]
        : []),
    ];
    for (const gap of gaps)
      sourcesByGap.set(gap, (sourcesByGap.get(gap) ?? new Set<string>()).add(request.name));
  }
  return [...sourcesByGap].map(([gap, sources]) => `${[...sources].join(', ')}: ${gap}`);
}

/** The messages that have the text as one of their ids, which is quick to ask. */
export function useFoundByIds(text: string, sources: string[]): Found[] {
  return foundIn(useAnswers(text, requestsFor(sources, 'ids')));
}

/** Looks up ids first. Reading every row costs the sources more, and starts by itself only if the ids led nowhere. */
export function useFind(text: string, sources: string[]): Finding {
  const [wantsContents, setWantsContents] = useState(false);
  const [continued, setContinued] = useState<Request[]>([]);
  const continuedIn = (within: Request['in']): Request[] =>
    continued.filter((request) => request.in === within);
  // A group's members may be too many to ask in one request.
  const byIds = useAnswers(text, [...requestsFor(sources, 'ids'), ...continuedIn('ids')]);
  const ledNowhere =
    byIds.every(({ isPending }) => !isPending) && foundIn(byIds).every(({ match }) => isByChance(match));
  const hasSearchedContents = wantsContents || ledNowhere;
  const inContents = useAnswers(
    text,
    hasSearchedContents ? [...requestsFor(sources, 'contents'), ...continuedIn('contents')] : [],
  );

  const answers = [...byIds, ...inContents];
  const latest = new Map(answers.map((answer) => [searchOf(answer.request), answer]));
  const next = [...latest.values()].flatMap(({ request, data }) =>
    data?.nextCursor ? [{ ...request, cursor: data.nextCursor }] : [],
  );
  return {
    found: foundIn(answers),
    isSearching: sources.length === 0 || answers.some(({ isFetching }) => isFetching),
    hasMore: answers.some(({ data }) => data?.more),
    hasSearchedContents,
    searchContents: () => setWantsContents(true),
    unfinished: [...new Set(next.map(placeOf))],
    keepSearching() {
      // A search that got no further gives the same cursor again.
      const stuck = [...latest.values()].filter(({ request, data }) => data?.nextCursor === request.cursor);
      for (const { refetch } of stuck) void refetch();
      setContinued([
        ...continued,
        ...next.filter((request) => !stuck.some((one) => searchOf(one.request) === searchOf(request))),
      ]);
    },
    gaps: gapsIn(answers),
  };
}
