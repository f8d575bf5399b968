import { drizzleAdapter } from 'better-auth/adapters/drizzle';
import { createAuthEndpoint } from 'better-auth/api';
import { setSessionCookie } from 'better-auth/cookies';
import { betterAuth } from 'better-auth/minimal';
import { z } from 'zod';
import { day, hour, second } from '@/contract/duration';
import { keyedHash } from '@/core/audit/chain';
import type { Context } from '@/core/context';
import { accounts, sessions, users, verifications } from '@/db/schema/access';
import { cookieAttributes, cookiePrefix } from './cookies';

export interface Sessions {
  userIdOf(requestHeaders: Headers): Promise<string | undefined>;
  /** Both return the cookies to set. */
  start(userId: string): Promise<string[]>;
  end(requestHeaders: Headers): Promise<string[]>;
}

const startSession = createAuthEndpoint.serverOnly(
  { method: 'POST', body: z.object({ userId: z.string() }) },
  async (call) => {
    const { internalAdapter } = call.context;
    const user = await internalAdapter.findUserById(call.body.userId);
    if (!user) throw new Error('A session was asked for a user who does not exist.');
    await setSessionCookie(call, { user, session: await internalAdapter.createSession(user.id) });
  },
);

/** better-auth keeps the sessions. None of its own routes is mounted: ours call it, and audit. */
export function openSessions({ store, secret, publicUrl, config }: Context): Sessions {
  // Groups are read only at sign-in, so those sessions must not last for days.
  const lifetimeMs = config.signIn.sessionLifetime ?? (config.signIn.oidc ? 12 * hour : 7 * day);
  const { secure, path } = cookieAttributes(publicUrl);
  const { api } = betterAuth({
    baseURL: publicUrl,
    secret: keyedHash(secret, 'cookies'),
    database: drizzleAdapter(store, {
      provider: 'pg',
      schema: { user: users, session: sessions, account: accounts, verification: verifications },
    }),
    session: { expiresIn: Math.ceil(lifetimeMs / second), disableSessionRefresh: true },
    advanced: { cookiePrefix, useSecureCookies: secure, defaultCookieAttributes: { path } },
    plugins: [{ id: 'start-session', endpoints: { startSession } }],
    telemetry: { enabled: false },
    logger: { disabled: true },
  });
  return {
    userIdOf: async (headers) => (await api.getSession({ headers }))?.user.id,
    start: async (userId) =>
      (await api.startSession({ body: { userId }, returnHeaders: true })).headers.getSetCookie(),
    end: async (headers) => (await api.signOut({ headers, returnHeaders: true })).headers.getSetCookie(),
  };
}
