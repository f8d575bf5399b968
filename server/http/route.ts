import { type Download, type Endpoint, type InputOf, isDownloadEndpoint } from '@/contract/api/endpoint';
import type { Action } from '@/core/action';
import type { Context } from '@/core/context';
import { getRuntime, type Runtime } from '@/server/runtime';
import { identifyCaller } from './identify-caller';
import { readInput } from './read-input';
import { downloadResponse, errorResponse } from './responses';

export interface RequestContext extends Context {
  runtime: Runtime;
  requestHeaders: Headers;
  responseHeaders: Headers;
}

type Handler = (request: Request, segment: { params: Promise<object> }) => Promise<Response>;

/** Binds an action to HTTP: `export const POST = route(approveOperation)`. */
export function route<E extends Endpoint>(action: Action<E, RequestContext>): Handler {
  return async (request, { params }) => {
    const runtime = getRuntime();
    const requestId = crypto.randomUUID();
    const log = runtime.context.log.child({
      requestId,
      endpoint: `${action.endpoint.method} ${action.endpoint.path}`,
    });
    const responseHeaders = new Headers({ 'cache-control': 'no-store', 'x-request-id': requestId });
    try {
      const actor = await identifyCaller(runtime, request);
      const context = {
        ...runtime.context,
        actor,
        log,
        runtime,
        requestHeaders: request.headers,
        responseHeaders,
      };
      const input = { ...(await readInput(request)), ...(await params) };
      const output = await action(context, input as InputOf<E>);
      return isDownloadEndpoint(action.endpoint)
        ? downloadResponse(output as Download, responseHeaders)
        : Response.json(output, { headers: responseHeaders });
    } catch (error) {
      return errorResponse(error, log, responseHeaders);
    }
  };
}
