import { eq, lte, sql } from 'drizzle-orm';
import { minute } from '@/contract/duration';
import { keyedHash } from '@/core/audit/chain';
import type { Context } from '@/core/context';
import { signInAttempts } from '@/db/schema/access';

const windowMs = 15 * minute;
const mostFailures = { account: 10, browser: 10, address: 100 };

export interface Allowance {
  kind: keyof typeof mostFailures;
  name: string;
}

const keyOf = ({ secret }: Context, { kind, name }: Allowance): string => keyedHash(secret, kind, name);

/**
 * Counts an attempt before its password is checked, so that parallel guesses are all counted. The count is in the
 * store, so that replicas share it. Returns how long to wait if an allowance is used up.
 */
export async function countAttempt(context: Context, allowances: Allowance[]): Promise<number | undefined> {
  const now = context.now();
  await context.store.delete(signInAttempts).where(lte(signInAttempts.expiresAt, now));
  for (const [index, allowance] of allowances.entries()) {
    const [attempts] = await context.store
      .insert(signInAttempts)
      .values({ key: keyOf(context, allowance), count: 1, expiresAt: new Date(now.getTime() + windowMs) })
      .onConflictDoUpdate({ target: signInAttempts.key, set: { count: sql`${signInAttempts.count} + 1` } })
      .returning();
    if (attempts && attempts.count > mostFailures[allowance.kind]) {
      await uncountAttempt(context, allowances.slice(0, index + 1));
      return attempts.expiresAt.getTime() - now.getTime();
    }
  }
  return undefined;
}

/** Uncounts an attempt that succeeded, or that was refused before its password was checked. */
export async function uncountAttempt(context: Context, allowances: Allowance[]): Promise<void> {
  for (const allowance of allowances) {
    await context.store
      .update(signInAttempts)
      .set({ count: sql`greatest(0, ${signInAttempts.count} - 1)` })
      .where(eq(signInAttempts.key, keyOf(context, allowance)));
  }
}
