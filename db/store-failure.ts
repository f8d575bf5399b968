import type { StoreFailure } from '@/contract/api/store';

/** By SQLSTATE, or by the code of the driver or the socket. */
const codes: [RegExp, StoreFailure][] = [
  [/^25006$/, 'readOnly'],
  [/^53100$/, 'full'],
  [/^(QUERY_TIMEOUT|QUEUE_TIMEOUT|55P03|57014)$/, 'stalled'],
  [/^(ECONN|ENOENT|ENOTFOUND|EAI_AGAIN|EHOSTUNREACH|ENETUNREACH|ETIMEDOUT|EPIPE)/, 'unreachable'],
  [/^(CONNECT|57P|08...$|53300$)/, 'unreachable'],
];

/** What an error says of the store as a whole. Undefined if only its own statement was at fault. */
export function storeFailureOf(error: unknown): StoreFailure | undefined {
  if (!(error instanceof Error)) return undefined;
  const { code = '' } = error as NodeJS.ErrnoException;
  return codes.find(([pattern]) => pattern.test(code))?.[1] ?? storeFailureOf(error.cause);
}
