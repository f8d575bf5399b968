// A refusal in a route costs a pass through Next and a look in the store. A caller who keeps a hundred requests going would
// take most of the process from the runs that way, so their further requests are refused here.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { second } from '@/contract/duration';
import { errorStatuses } from '@/contract/errors';
import { floodRest } from '@/outbox/purpose';

interface Caller {
  /** Requests that have had no answer yet, and those of them that were passed on. */
  open: number;
  passed: number;
  refusedAt: number;
  /** In a flood, none is passed on before this. */
  restsUntil: number;
}

/** More than any screen sends to one endpoint at once. */
const mostOpen = 10;
const latelyMs = 2 * second;
/** A caller who asks again at once is slowed down by this wait. */
const refusalMs = second;

/** Calls `pass`, or `refuse` if this caller floods this path: they have many requests open, and are being refused. */
export type FloodGate = (
  request: IncomingMessage,
  response: ServerResponse,
  path: string,
  then: { pass(): void; refuse(): void },
) => void;

export function floodGate(): FloodGate {
  const callers = new Map<string, Caller>();
  return ({ method, headers }, response, path, { pass, refuse }) => {
    if (method !== 'GET') return pass();
    // By credentials, so that nobody can get another person refused.
    const key = `${path} ${headers.authorization ?? headers.cookie}`;
    const caller = callers.get(key) ?? { open: 0, passed: 0, refusedAt: -Infinity, restsUntil: 0 };
    callers.set(key, caller);
    const now = performance.now();
    const isFlood = caller.open >= mostOpen && now - caller.refusedAt < latelyMs;
    const passes = !isFlood || (caller.passed === 0 && now >= caller.restsUntil);
    caller.open += 1;
    caller.passed += Number(passes);
    response.once('close', () => {
      caller.open -= 1;
      caller.passed -= Number(passes);
      if (passes) caller.restsUntil = performance.now() + floodRest * (performance.now() - now);
      if (response.statusCode === errorStatuses['too-many-requests']) caller.refusedAt = performance.now();
      if (caller.open === 0) callers.delete(key);
    });
    if (passes) pass();
    else setTimeout(refuse, refusalMs);
  };
}
