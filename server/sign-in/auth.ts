import { betterAuth, type BetterAuthOptions } from 'better-auth';
import { drizzleAdapter } from 'better-auth/adapters/drizzle';
import { day, second } from '@/contract/duration';
import { keyedHash } from '@/core/audit/chain';
import type { Context } from '@/core/context';
import { accounts, sessions, users, verifications } from '@/db/schema/access';

export type Auth = ReturnType<typeof betterAuth<BetterAuthOptions>>;

/** better-auth keeps passwords and sessions. None of its own routes is mounted: ours call it, and audit. */
export function createAuth({ store, secret, publicUrl }: Context): Auth {
  return betterAuth<BetterAuthOptions>({
    baseURL: publicUrl,
    secret: keyedHash(secret, 'cookies'),
    database: drizzleAdapter(store, {
      provider: 'pg',
      schema: { user: users, session: sessions, account: accounts, verification: verifications },
    }),
    emailAndPassword: { enabled: true, disableSignUp: true },
    session: { expiresIn: (7 * day) / second, disableSessionRefresh: true },
    advanced: { cookiePrefix: 'outbox-console', useSecureCookies: publicUrl.startsWith('https:') },
    telemetry: { enabled: false },
    logger: { disabled: true },
  });
}
