import { createHmac, randomUUID, timingSafeEqual } from 'node:crypto';
import { eq } from 'drizzle-orm';
import { day, hour } from '@/contract/duration';
import { actorFor } from '@/core/actors';
import { newSecret } from '@/core/access/secrets';
import { keyedHash } from '@/core/audit/chain';
import { recordAudit } from '@/core/audit/record-audit';
import type { Context } from '@/core/context';
import { optionalWrite } from '@/db/optional-write';
import { sessions } from '@/db/schema/access';
import type { RequestContext } from '@/server/http/route';
import { cookiePrefix, isHttps, readCookie, setCookie } from './cookies';

/** A browser accepts a `__Secure-` cookie only over HTTPS, so a plain HTTP answer cannot plant one. */
function cookieName({ publicUrl }: Context): string {
  return `${isHttps(publicUrl) ? '__Secure-' : ''}${cookiePrefix}.session_token`;
}

/** The cookie's value. It is signed so that a token read from the store is not enough to make one. */
function signed({ secret }: Context, token: string): string {
  return `${token}.${createHmac('sha256', keyedHash(secret, 'cookies')).update(token).digest('base64')}`;
}

/** The token in the request's session cookie, if its signature is right. */
function tokenIn(context: Context, requestHeaders: Headers): string | undefined {
  const value = readCookie(requestHeaders, cookieName(context)) ?? '';
  const [token = ''] = value.split('.');
  const [given, expected] = [Buffer.from(value), Buffer.from(signed(context, token))];
  return given.length === expected.length && timingSafeEqual(given, expected) ? token : undefined;
}

/** The id of the user whose session the request carries. An expired session is deleted. */
export async function sessionUserId(context: Context, requestHeaders: Headers): Promise<string | undefined> {
  const token = tokenIn(context, requestHeaders);
  if (!token) return undefined;
  const [session] = await context.store.select().from(sessions).where(eq(sessions.token, token));
  if (!session || session.expiresAt > context.now()) return session?.userId;
  await optionalWrite(context.store.delete(sessions).where(eq(sessions.id, session.id)));
  return undefined;
}

/** Call it in a transaction, so that the session and its audit entry commit together. False if the user is disabled. */
export async function startSession(
  context: RequestContext,
  userId: string,
  method: 'password' | 'single-sign-on',
): Promise<boolean> {
  const actor = await actorFor(context, userId);
  if (!actor) return false;
  const { sessionLifetime, oidc } = context.config.signIn;
  // The provider's groups are read only at sign-in, so with single sign-on a session must not last for days.
  const lifetimeMs = sessionLifetime ?? (oidc ? 12 * hour : 7 * day);
  const token = newSecret();
  const expiresAt = new Date(context.now().getTime() + lifetimeMs);
  await context.store.insert(sessions).values({ id: randomUUID(), userId, token, expiresAt });
  await recordAudit(
    { ...context, actor },
    { action: 'session.started', detail: { method, address: context.address } },
  );
  setCookie(context, cookieName(context), signed(context, token), lifetimeMs);
  return true;
}

export async function endSession(context: RequestContext): Promise<void> {
  const token = tokenIn(context, context.requestHeaders);
  if (token) await context.store.delete(sessions).where(eq(sessions.token, token));
  setCookie(context, cookieName(context), '', 0);
}
