import { parseAsString, parseAsStringLiteral, useQueryStates } from 'nuqs';
import { firstState, type MessageView } from '@/contract/api/messages';
import { withLocalTimes } from '@/contract/filter/local-times';
import type { MessageSummary } from '@/contract/message';
import { type State, states } from '@/contract/states';

type Direction = 'ascending' | 'descending';

const parameters = {
  state: parseAsStringLiteral([...states, 'all']),
  q: parseAsString,
  cause: parseAsString,
  direction: parseAsStringLiteral(['ascending', 'descending']),
  cursor: parseAsString,
  message: parseAsString,
  messageState: parseAsStringLiteral(states),
};

/** The filter of the message list, in the form that the API takes. */
export interface Matching {
  name: string;
  state?: State;
  q?: string;
  cause?: string;
}

export type MessageLink = Pick<MessageSummary, 'id' | 'state'>;

export interface Listing {
  matching: Matching;
  /** What the list asks the API for. */
  request: Matching & { direction?: Direction; cursor?: string };
  direction?: Direction;
  cursor: string | null;
  opened: { name: string; id: string; state?: State } | null;
  /** Changes which rows are listed, and goes back to the first page. */
  show(change: {
    state?: State | 'all';
    q?: string | null;
    cause?: string | null;
    direction?: Direction | null;
  }): void;
  turnTo(cursor: string | null): void;
  open(message: MessageLink | null): void;
}

/** The screen's state, which is kept in the URL. A search that names no message state looks in all of them. */
export function useListing(name: string, view: MessageView): Listing {
  const [given, set] = useQueryStates(parameters, { history: 'push' });
  const named = given.state ?? (given.q ? undefined : firstState(view)) ?? 'all';
  const state = named === 'all' ? undefined : named;
  const matching = {
    name,
    state,
    q: withLocalTimes(given.q ?? '') || undefined,
    cause: given.cause || undefined,
  };
  return {
    matching,
    request: { ...matching, direction: given.direction ?? undefined, cursor: given.cursor ?? undefined },
    direction: given.direction ?? undefined,
    cursor: given.cursor,
    opened: given.message ? { name, id: given.message, state: given.messageState ?? state } : null,
    show: (change) => void set({ state: named, cursor: null, ...change }),
    turnTo: (cursor) => void set({ cursor }),
    open: (message) =>
      void set(
        {
          message: message?.id ?? null,
          messageState: message && message.state !== state ? message.state : null,
        },
        // Stepping through rows must not fill the history.
        { history: message && given.message ? 'replace' : 'push' },
      ),
  };
}
