import type { Receiver } from '@/contract/config/alerts';
import { day, minute, second } from '@/contract/duration';
import { loggableError } from '@/core/loggable-error';
import type { Notice } from '@/db/schema/alerts';
import { maskMark } from '@/contract/masking';
import { requestFor } from './notice-formats';

export interface Failure {
  problem: string;
  /** The start of the response's body. */
  answer?: string;
  /** The receiver rejected this notice's content, so a retry would fail too and delay the notices behind it. */
  isFinal?: boolean;
  retryAfterMs?: number;
}

export const postTimeoutMs = 10 * second;
const giveUpAfterMs = 3 * day;

const answerLength = 500;

/** Without the receiver's secrets, which an answer may repeat. */
async function readAnswer(
  response: Response,
  { slack, pagerDuty, webhook }: Receiver,
): Promise<string | undefined> {
  const decoder = new TextDecoder();
  let text = '';
  try {
    for await (const chunk of response.body ?? []) {
      text += decoder.decode(chunk, { stream: true });
      if (text.length > 10 * answerLength) break;
    }
  } catch {
    // The status is the failure, whether or not the body arrives whole.
  }
  const { pathname, searchParams } = new URL(slack ?? pagerDuty?.url ?? webhook?.url ?? '');
  const inAddress = [...pathname.split('/'), ...searchParams.values()].filter(({ length }) => length >= 8);
  for (const secret of [pagerDuty?.routingKey, webhook?.secret, ...inAddress])
    if (secret) text = text.replaceAll(secret, maskMark);
  return (
    text
      .replace(/[\s\p{Cc}]+/gu, ' ')
      .trim()
      .slice(0, answerLength)
      .toWellFormed() || undefined
  );
}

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
    if (response.ok) return void (await response.body?.cancel());
    const retryAfterMs = Math.min(Number(response.headers.get('retry-after')) * second || 0, 10 * minute);
    return {
      problem: `It answered ${response.status}.`,
      answer: await readAnswer(response, receiver),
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
