import type { EndpointName } from '@/contract/api/endpoints';
import { minute } from '@/contract/duration';
import { ApiError, callApi, type Input, type Output } from './client';

const doubleClickMs = 500;
const retryMs = 5 * minute;

interface Sent {
  request: string;
  key: string;
  /** Set while a repeat should share this answer instead of being sent. */
  answer?: Promise<unknown>;
}

/** Only the latest is kept, so that pause, resume, pause are three requests however quickly they come. */
let latest: Sent | undefined;

function forgetAfter(sent: Sent, milliseconds: number): void {
  setTimeout(() => {
    if (latest === sent) latest = undefined;
  }, milliseconds);
}

/** `crypto.randomUUID` does not exist on a page that is served over plain HTTP. */
function newKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join('-');
}

/** The answer was lost; or it was a conflict, which is what the API says while the first request is still running. */
function mayHaveTakenEffect(error: unknown): boolean {
  return error instanceof ApiError && ['unreachable', 'conflict'].includes(error.code);
}

/**
 * Sends a write so that repeating it has one effect. A repeat while it runs, or just after, shares its answer. A retry
 * after a lost answer carries the same Idempotency-Key, so the API gives that answer again.
 *
 * The API stores the answer to a request that has a key. Pass `withKey: false` if it must not.
 */
export function sendOnce<Name extends EndpointName>(
  name: Name,
  input: Input<Name>,
  { withKey = true } = {},
): Promise<Output<Name>> {
  const request = JSON.stringify([name, input]);
  const earlier = latest?.request === request ? latest : undefined;
  if (earlier?.answer) return earlier.answer as Promise<Output<Name>>;

  const key = earlier?.key ?? newKey();
  const answer = callApi(name, input, { idempotencyKey: withKey ? key : undefined });
  const sent: Sent = { request, key, answer };
  latest = sent;
  answer.then(
    () => forgetAfter(sent, doubleClickMs),
    (error: unknown) => {
      sent.answer = undefined;
      forgetAfter(sent, mayHaveTakenEffect(error) ? retryMs : 0);
    },
  );
  return answer;
}
