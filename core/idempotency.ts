import { and, eq, lte } from 'drizzle-orm';
import { day } from '@/contract/duration';
import { ConsoleError, errorStatuses, isConsoleError } from '@/contract/errors';
import { keyedHash } from '@/core/audit/chain';
import { idempotencyKeys } from '@/db/schema/access';
import { type Context, requireUser } from './context';
import { decrypt, encrypt } from './encryption';

const answersKey = ({ secret }: Context): string => keyedHash(secret, 'answers');

export function readAnswer(context: Context, stored: string): unknown {
  return JSON.parse(decrypt(answersKey(context), stored));
}

/**
 * Does a person's request at most once for each key, and answers a repeat as it answered the first.
 * A refusal changed nothing, so it frees the key. Any other failure may have changed something, so it does not.
 */
export async function onceForKey<T>(
  context: Context,
  key: string,
  request: unknown,
  perform: () => Promise<T>,
): Promise<{ output: T; repeated: boolean }> {
  const { store, secret } = context;
  const { id: userId, role, sources, via } = requireUser(context);
  // The hash covers the caller's rights, so that a token with fewer cannot fetch the answer to one with more.
  const requestHash = keyedHash(secret, 'request', role, sources, via, request);
  const thisKey = and(eq(idempotencyKeys.userId, userId), eq(idempotencyKeys.key, key));

  await store.delete(idempotencyKeys).where(lte(idempotencyKeys.expiresAt, context.now()));
  const claimed = await store
    .insert(idempotencyKeys)
    .values({ userId, key, requestHash, expiresAt: new Date(context.now().getTime() + day) })
    .onConflictDoNothing()
    .returning();
  if (claimed.length === 0) {
    const [first] = await store.select().from(idempotencyKeys).where(thisKey);
    if (first && first.requestHash !== requestHash)
      throw new ConsoleError('key-reused', 'This Idempotency-Key was used for another request.');
    if (!first?.answer) {
      throw new ConsoleError(
        'conflict',
        'This request was sent before, and is still running or was cut off. Try again shortly. If this stays, check whether it took effect; then reload the page, or use a new Idempotency-Key.',
      );
    }
    return { output: readAnswer(context, first.answer) as T, repeated: true };
  }

  const output = await perform().catch(async (error: unknown) => {
    if (isConsoleError(error) && errorStatuses[error.code] < 500)
      await store.delete(idempotencyKeys).where(thisKey);
    throw error;
  });
  const answer = encrypt(answersKey(context), JSON.stringify(output));
  await store.update(idempotencyKeys).set({ answer }).where(thisKey);
  return { output, repeated: false };
}
