import { STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import { second } from '@/contract/duration';
import { type ErrorCode, errorStatuses } from '@/contract/errors';
import { limits } from '@/contract/limits';

const tooLong: { code: ErrorCode; message: string } = {
  code: 'address-too-long',
  message: `The address and headers are larger than ${limits.requestHeadBytes / 2 ** 20} MiB. Name fewer ids, or use a filter.`,
};

/** For a request that Node cannot parse. Its own answer has no body, which leaves a long address unexplained. */
export function answerClientError({ code }: NodeJS.ErrnoException, socket: Duplex): void {
  // Each further piece of the same request is an error again.
  if (socket.writableEnded) return;
  // Nothing may be written into the middle of an answer.
  const isAnswering = (socket as { _httpMessage?: { headersSent: boolean } })._httpMessage?.headersSent;
  if (!socket.writable || isAnswering) return void socket.destroy();
  const isTooLong = code === 'HPE_HEADER_OVERFLOW';
  const status = isTooLong ? errorStatuses[tooLong.code] : code === 'ERR_HTTP_REQUEST_TIMEOUT' ? 408 : 400;
  const body = isTooLong ? JSON.stringify({ error: tooLong }) : '';
  const head = ['connection: close', 'content-type: application/json', `content-length: ${body.length}`];
  socket.end([`HTTP/1.1 ${status} ${STATUS_CODES[status]}`, ...head, '', body].join('\r\n'));
  // Closing at once, with the request unread, would reset the connection before the client has the answer.
  setTimeout(() => socket.destroy(), second).unref();
}
