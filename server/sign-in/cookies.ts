import { parseCookies } from 'better-auth/cookies';
import { symmetricDecrypt, symmetricEncrypt } from 'better-auth/crypto';
import { second } from '@/contract/duration';
import { keyedHash } from '@/core/audit/chain';
import type { RequestContext } from '@/server/http/route';

export const cookiePrefix = 'outbox-console';

export function cookieAttributes(publicUrl: string): { secure: boolean; path: string } {
  const { protocol, pathname } = new URL(publicUrl);
  return { secure: protocol === 'https:', path: pathname };
}

function setCookie(context: RequestContext, name: string, value: string, lifetimeMs: number): void {
  const { secure, path } = cookieAttributes(context.publicUrl);
  const attributes = `Path=${path}; Max-Age=${lifetimeMs / second}; HttpOnly; SameSite=Lax${secure ? '; Secure' : ''}`;
  context.responseHeaders.append('set-cookie', `${cookiePrefix}.${name}=${value}; ${attributes}`);
}

/** A cookie that the browser can neither read nor make up. */
export async function sealCookie(
  context: RequestContext,
  name: string,
  value: object,
  lifetimeMs: number,
): Promise<void> {
  const key = keyedHash(context.secret, 'cookie', name);
  setCookie(context, name, await symmetricEncrypt({ key, data: JSON.stringify(value) }), lifetimeMs);
}

export async function unsealCookie<T>(context: RequestContext, name: string): Promise<T | undefined> {
  const data = parseCookies(context.requestHeaders.get('cookie') ?? '').get(`${cookiePrefix}.${name}`);
  if (!data) return undefined;
  return symmetricDecrypt({ key: keyedHash(context.secret, 'cookie', name), data }).then(
    (json) => JSON.parse(json) as T,
    () => undefined,
  );
}

export function clearCookie(context: RequestContext, name: string): void {
  setCookie(context, name, '', 0);
}

export function passOnCookies({ responseHeaders }: RequestContext, cookies: string[]): void {
  for (const cookie of cookies) responseHeaders.append('set-cookie', cookie);
}
