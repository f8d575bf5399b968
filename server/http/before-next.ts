import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import proxyAddress from 'proxy-addr';
import { apiPrefix } from '@/contract/api/endpoint';
import { endpoints } from '@/contract/api/endpoints';
import { storeFailureMessages } from '@/contract/api/store';
import { busyMessage, type ErrorCode, errorStatuses } from '@/contract/errors';
import type { Context } from '@/core/context';
import { storeStatusOf } from '@/core/store/get-store-status';
import { storeAnswers } from '@/core/store/store-answers';
import { addressHeader, requestIdHeader } from './own-headers';
import { securityHeaders } from './security-headers';
import { floodGate } from './floods';

const declared = Object.values(endpoints).map(({ method, path }) => ({
  method: method as string,
  pattern: new RegExp(`^${apiPrefix}${path.replaceAll('.', '\\.').replace(/\{\w+\}/g, '[^/]+')}/?$`),
}));

function answer(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { 'content-type': 'application/json', 'cache-control': 'no-store' });
  response.end(JSON.stringify(body));
}

function refuse(response: ServerResponse, code: ErrorCode, message: string): void {
  answer(response, errorStatuses[code], { error: { code, message } });
}

/** Answers an unknown API path or method with a JSON error, where Next would send HTML or nothing. True if it did. */
function refuseUndeclared({ method = '' }: IncomingMessage, response: ServerResponse, path: string): boolean {
  const methods = declared.filter(({ pattern }) => pattern.test(path)).map((endpoint) => endpoint.method);
  if (methods.includes(method === 'HEAD' ? 'GET' : method)) return false;
  if (methods.length === 0) {
    refuse(response, 'not-found', `There is no such endpoint. ${apiPrefix}/openapi.json lists them.`);
  } else {
    response.setHeader('allow', methods.join(', '));
    refuse(response, 'wrong-method', `This endpoint takes ${methods.join(' or ')}, not ${method}.`);
  }
  return true;
}

function isWellEncoded(path: string): boolean {
  try {
    decodeURIComponent(path);
    return true;
  } catch {
    return false;
  }
}

/** A proxy's id is kept, so that one id runs through both logs. */
function requestIdOf({ headers }: IncomingMessage): string {
  const given = headers[requestIdHeader];
  return typeof given === 'string' && /^[\w.-]{8,64}$/.test(given) ? given : crypto.randomUUID();
}

/** Handles each request before Next does. The probes and the metrics also answer at the root, whatever the base path. */
export function beforeNext(context: Context, basePath: string, next: RequestListener): RequestListener {
  let { trustedProxies } = context.config;
  let isTrusted = proxyAddress.compile(trustedProxies);
  const unlessFlood = floodGate();
  return (request, response) => {
    // A reload puts another list in its place.
    if (trustedProxies !== context.config.trustedProxies)
      isTrusted = proxyAddress.compile((trustedProxies = context.config.trustedProxies));
    const headers = { ...securityHeaders(context.publicUrl), [requestIdHeader]: requestIdOf(request) };
    for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);
    // Next takes the nonce for its scripts from the request's copy of the policy.
    Object.assign(request.headers, headers, { [addressHeader]: proxyAddress(request, isTrusted) ?? '' });

    const [fullPath = ''] = (request.url ?? '').split('?');
    const path = fullPath.startsWith(`${basePath}/`) ? fullPath.slice(basePath.length) : fullPath;
    if (path === '/healthz') return answer(response, 200, { status: 'alive' });
    if (path === '/readyz') {
      return void storeAnswers(context).then((ready) =>
        ready
          ? answer(response, 200, { status: 'ready', store: storeStatusOf(context) })
          : refuse(response, 'store-unavailable', storeFailureMessages.unreachable),
      );
    }
    if (path === '/metrics') request.url = `${basePath}${apiPrefix}/metrics`;
    if (!isWellEncoded(path))
      return refuse(response, 'invalid-input', 'The path is not percent-encoded UTF-8. Write a % as %25.');
    if (path.startsWith('/api/') && refuseUndeclared(request, response, path)) return;
    if (!path.startsWith(`${apiPrefix}/sources/`)) return next(request, response);
    unlessFlood(request, response, path, {
      pass: () => next(request, response),
      refuse: () => refuse(response.setHeader('retry-after', '1'), 'too-many-requests', busyMessage),
    });
  };
}
