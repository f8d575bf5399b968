import type { Receiver } from '@/contract/config/alerts';
import { day, minute, second } from '@/contract/duration';
import { loggableError } from '@/core/loggable-error';
import type { Notice } from '@/db/schema/alerts';
import { requestFor } from './notice-formats';

interface Failure {
  problem: string;
  /** The receiver rejected this notice's content, so a retry would fail too and delay the notices behind it. */
  isFinal?: boolean;
  retryAfterMs?: number;
}

export const postTimeoutMs = 10 * second;
const giveUpAfterMs = 3 * day;

export async function postNotice(receiver: Receiver, notice: Notice): Promise<Failure | undefined> {
  const { url, body, headers } = requestFor(receiver, notice);
  try {
    const response = await fetch(url, {
      method: 'POST',
      body,
      headers: { 'content-type': 'application/json', ...headers },
      redirect: 'manual',
      signal: AbortSignal.timeout(postTimeoutMs),
    });
    await response.body?.cancel();
    if (response.ok) return undefined;
    const retryAfterMs = Math.min(Number(response.headers.get('retry-after')) * second || 0, 10 * minute);
    return {
      problem: `It answered ${response.status}.`,
      isFinal: [400, 413, 422].includes(response.status),
      retryAfterMs,
    };
  } catch (error) {
    const { code, message } = loggableError(error);
    return { problem: `It cannot be reached: ${typeof code === 'string' ? code : message}.` };
  }
}

/** How long to wait before the next attempt; undefined if the notice is given up. */
export function retryDelayMs(
  notice: Notice,
  failure: Failure,
  attempts: number,
  now: Date,
): number | undefined {
  if (failure.isFinal || now.getTime() - Date.parse(notice.at) >= giveUpAfterMs) return undefined;
  return Math.max(Math.min(2 ** attempts * second, minute), failure.retryAfterMs ?? 0);
}
