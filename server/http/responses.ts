import { Readable } from 'node:stream';
import type { Logger } from 'pino';
import {
  type Download,
  type Endpoint,
  isDownloadEndpoint,
  isRedirectEndpoint,
  redirect,
} from '@/contract/api/endpoint';
import { storeFailureMessages } from '@/contract/api/store';
import { ConsoleError, errorStatuses, isConsoleError } from '@/contract/errors';
import { loggableError } from '@/core/loggable-error';
import { storeFailureOf } from '@/db/store-failure';

function downloadResponse({ filename, contentType, chunks }: Download, headers: Headers): Response {
  headers.set('content-type', contentType);
  headers.set('content-disposition', `attachment; filename="${filename.replace(/[^\w.-]+/g, '_')}"`);
  const bytes = Readable.from(chunks, { objectMode: false });
  return new Response(Readable.toWeb(bytes) as ReadableStream, { headers });
}

export function responseOf(endpoint: Endpoint, output: unknown, headers: Headers): Response {
  if (isDownloadEndpoint(endpoint)) return downloadResponse(output as Download, headers);
  if (!isRedirectEndpoint(endpoint)) return Response.json(output, { headers });
  headers.set('location', redirect.parse(output).location);
  return new Response(null, { status: 303, headers });
}

function explain(error: unknown, log: Logger): ConsoleError {
  if (isConsoleError(error)) return error;
  log.error({ error: loggableError(error) }, 'A request failed');
  const failure = storeFailureOf(error);
  return failure
    ? new ConsoleError('store-unavailable', storeFailureMessages[failure])
    : new ConsoleError('internal', "Something went wrong in the console. The process's log has the cause.");
}

export function errorResponse(error: unknown, log: Logger, headers: Headers): Response {
  const { code, message, fields, retryAfterSeconds } = explain(error, log);
  if (retryAfterSeconds) headers.set('retry-after', String(retryAfterSeconds));
  if (code === 'not-signed-in') headers.set('www-authenticate', 'Bearer');
  return Response.json({ error: { code, message, fields } }, { status: errorStatuses[code], headers });
}
