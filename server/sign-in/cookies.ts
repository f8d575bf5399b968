import { parseCookie, stringifySetCookie } from 'cookie';
import { second } from '@/contract/duration';
import { keyedHash } from '@/core/audit/chain';
import { decrypt, encrypt } from '@/core/encryption';
import type { RequestContext } from '@/server/http/route';

export const cookiePrefix = 'outbox-console';

export function isHttps(publicUrl: string): boolean {
  return new URL(publicUrl).protocol === 'https:';
}

export function readCookie(requestHeaders: Headers, fullName: string): string | undefined {
  return parseCookie(requestHeaders.get('cookie') ?? '')[fullName];
}

export function setCookie(
  { publicUrl, responseHeaders }: RequestContext,
  fullName: string,
  value: string,
  lifetimeMs: number,
): void {
  const cookie = stringifySetCookie({
    name: fullName,
    value,
    maxAge: Math.ceil(lifetimeMs / second),
    path: new URL(publicUrl).pathname,
    httpOnly: true,
    secure: isHttps(publicUrl),
    sameSite: 'lax',
  });
  responseHeaders.append('set-cookie', cookie);
}

/** Sets an encrypted cookie, which the browser can neither read nor forge. */
export function sealCookie(context: RequestContext, name: string, value: object, lifetimeMs: number): void {
  const key = keyedHash(context.secret, 'cookie', name);
  setCookie(context, `${cookiePrefix}.${name}`, encrypt(key, JSON.stringify(value)), lifetimeMs);
}

/** Undefined if the cookie is missing or was altered. */
export function unsealCookie<T>(context: RequestContext, name: string): T | undefined {
  const sealed = readCookie(context.requestHeaders, `${cookiePrefix}.${name}`);
  if (!sealed) return undefined;
  try {
    return JSON.parse(decrypt(keyedHash(context.secret, 'cookie', name), sealed)) as T;
  } catch {
    return undefined;
  }
}

export function clearCookie(context: RequestContext, name: string): void {
  setCookie(context, `${cookiePrefix}.${name}`, '', 0);
}
