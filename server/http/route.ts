import type { Logger } from 'pino';
import type { Endpoint, InputOf, OutputOf } from '@/contract/api/endpoint';
import { second } from '@/contract/duration';
import { ConsoleError, isConsoleError } from '@/contract/errors';
import { limits } from '@/contract/limits';
import { countOf } from '@/contract/wording';
import type { Action } from '@/core/action';
import { type Actor, actorName, type Context } from '@/core/context';
import { onceForKey } from '@/core/idempotency';
import { storeFailureOf } from '@/db/store-failure';
import { getRuntime, type Runtime } from '@/server/runtime';
import { identifyCaller } from './identify-caller';
import { addressHeader, requestIdHeader } from './own-headers';
import { readIdempotencyKey, readInput } from './read-input';
import { errorResponse, responseOf } from './responses';
import { unlessStoreHangs } from './unless-store-hangs';

export interface RequestContext extends Context {
  runtime: Runtime;
  /** The caller's IP address. X-Forwarded-For counts only if a trusted proxy sent it. */
  address: string;
  requestHeaders: Headers;
  responseHeaders: Headers;
}

type Handler = (request: Request, segment: { params: Promise<object> }) => Promise<Response>;

interface RouteOptions<E extends Endpoint> {
  /** The answer when the store fails. Nobody can be identified then, so it must hold no more than `/readyz` tells. */
  withoutStore?(context: Context): OutputOf<E> | Promise<OutputOf<E>>;
}

const isStoreError = (error: unknown): boolean =>
  isConsoleError(error) ? error.code === 'store-unavailable' : storeFailureOf(error) !== undefined;

function enforceRateLimit({ runtime, actor, address, responseHeaders }: RequestContext): void {
  const waitMs = runtime.requestRate(actor.type === 'user' ? actor.id : address);
  if (waitMs === undefined) return;
  const seconds = Math.ceil(waitMs / second);
  responseHeaders.set('retry-after', String(seconds));
  throw new ConsoleError(
    'too-many-requests',
    `The limit is ${countOf(limits.requestsPerMinute, 'request')} a minute. Try again in ${countOf(seconds, 'second')}.`,
  );
}

async function perform<E extends Endpoint>(
  action: Action<E, RequestContext>,
  context: RequestContext,
  input: InputOf<E>,
): Promise<OutputOf<E>> {
  const { method, path, access } = action.endpoint;
  const keepsKeys = method !== 'GET' && access !== 'public' && context.actor.type === 'user';
  const key = keepsKeys ? readIdempotencyKey(context.requestHeaders) : undefined;
  if (key === undefined) return action(context, input);
  const { output, repeated } = await onceForKey(context, key, [method, path, input], () =>
    action(context, input),
  );
  if (repeated) context.responseHeaders.set('idempotent-replayed', 'true');
  return output;
}

/**
 * Successful reads are logged at `debug`, because pages poll. Paths, queries and bodies can hold users' data,
 * so are left out.
 */
function logRequest(log: Logger, { method }: Request, { status }: Response, fields: object): void {
  const level = status >= 500 ? 'warn' : method === 'GET' && status < 400 ? 'debug' : 'info';
  log[level]({ status, ...fields }, 'Request');
}

/** Binds an action to HTTP: `export const POST = route(approveOperation)`. */
export function route<E extends Endpoint>(
  action: Action<E, RequestContext>,
  { withoutStore }: RouteOptions<E> = {},
): Handler {
  const { endpoint } = action;
  return async (request, { params }) => {
    const startedAt = performance.now();
    const runtime = getRuntime();
    const requestHeaders = request.headers;
    const address = requestHeaders.get(addressHeader) ?? '';
    const log = runtime.context.log.child({
      requestId: requestHeaders.get(requestIdHeader),
      endpoint: `${endpoint.method} ${endpoint.path}`,
    });
    const responseHeaders = new Headers({ 'cache-control': 'no-store' });
    let actor: Actor = { type: 'nobody' };
    async function handle(): Promise<OutputOf<E>> {
      actor = await identifyCaller(runtime.context, request);
      const context = { ...runtime.context, actor, log, runtime, address, requestHeaders, responseHeaders };
      enforceRateLimit(context);
      const input = { ...(await readInput(request, action.endpoint)), ...(await params) } as InputOf<E>;
      return perform(action, context, input);
    }
    let response: Response;
    try {
      const output = await unlessStoreHangs(runtime.context, request, handle).catch((error: unknown) => {
        if (withoutStore && isStoreError(error)) return withoutStore(runtime.context);
        throw error;
      });
      response = responseOf(endpoint, output, responseHeaders);
    } catch (error) {
      response = errorResponse(error, log, responseHeaders);
    }
    const durationMs = Math.round(performance.now() - startedAt);
    logRequest(log, request, response, { actor: actorName(actor), address, durationMs });
    return response;
  };
}
