import { expect, test } from 'vitest';
import { day } from '@/contract/duration';
import { hashPassword, verifyPassword } from '@/core/access/password-hash';
import { decrypt, encrypt } from '@/core/encryption';
import { sessions } from '@/db/schema/access';
import { createContexts } from '@/test/support/context';
import { endSession, sessionUserId, startSession } from './sessions';

// The hash, the ciphertext and the cookies below were made by better-auth 1.7.30, which version 0.1.0 used.
const secret = 'a secret of the console';
const sending = (cookie) => new Headers({ cookie });

test('a password hash of 0.1.0 still verifies, as does a new one', async () => {
  const released =
    '893c8f8f6aa697c2f70303d5bead8412:e9e8e863536db235121212c172e5cf20f19154b401145cdffe5d6f3cd6ccdd1590ba8feef8d8e7fb60cdef8fd069f54553b14f84e93c3b01882193e8e4c7a4a8';
  const password = 'correct \ufb01sh staple \u00e9';
  for (const hash of [released, await hashPassword(password)]) {
    expect(await verifyPassword(hash, password)).toBe(true);
    expect(await verifyPassword(hash, 'correct fish staple e\u0301')).toBe(true);
    expect(await verifyPassword(hash, 'correct fish staple e')).toBe(false);
  }
  expect(await verifyPassword('damaged', password)).toBe(false);
});

test('an answer or cookie that 0.1.0 encrypted still opens, with its own key only', () => {
  const released =
    '1bea622aa48e347e2db57ef70068dd8274a973288679e9360db103b4ad1814aa5b603e74ebe2ef3a6c36fc68b6367892130a469eceac8c';
  expect(decrypt('a key', released)).toBe('{"name":"Zoë"}');
  expect(() => decrypt('another key', released)).toThrow();
  expect(() => decrypt('a key', released.replace(/c$/, 'd'))).toThrow();
  expect(encrypt('a key', 'text')).not.toBe(encrypt('a key', 'text'));
});

test.each([
  [
    'http://localhost:3000',
    'outbox-console.session_token=UPOj0FUes5WGyq4L838syC79L4voz4Kc.lmzJhe9jnI1LJNy8hdb0cOHWJlc%2BZV2am5AMaqapRro%3D',
  ],
  [
    'https://example.com/outbox',
    '__Secure-outbox-console.session_token=MA4gKCc61VJ4c7j9tzQus6jrNCF1YuEv.bCF%2BAAbdXOq1TmEu5PKeV6sm0uYIGJddhFqA4b8kJ4k%3D',
  ],
])('a session of 0.1.0 at %s lasts until it expires, and needs its signature', async (publicUrl, cookie) => {
  const { system, viewer, advance } = await createContexts({});
  const context = { ...system, secret, publicUrl };
  const [, token, signature] = /=(\w+)(\..*)/.exec(cookie);
  const expiresAt = new Date(Date.now() + day);
  await system.store.insert(sessions).values({ id: 'old', userId: viewer.actor.id, token, expiresAt });

  expect(await sessionUserId(context, sending(`other=1; ${cookie}`))).toBe(viewer.actor.id);
  for (const wrong of ['', '.', '.%', `.A${signature.slice(2)}`])
    expect(await sessionUserId(context, sending(cookie.replace(signature, wrong)))).toBeUndefined();
  expect(await sessionUserId({ ...context, secret: 'another' }, sending(cookie))).toBeUndefined();
  advance(day);
  expect(await sessionUserId(context, sending(cookie))).toBeUndefined();
  expect(await system.store.select().from(sessions)).toEqual([]);
});

test('a new session has the same cookie attributes as in 0.1.0, and ends on signing out', async () => {
  const { system, viewer } = await createContexts({});
  const context = { ...system, publicUrl: 'https://example.com/outbox', address: '192.0.2.1' };
  const responseHeaders = new Headers();
  await startSession({ ...context, responseHeaders }, viewer.actor.id, 'password');
  const [cookie, ...attributes] = responseHeaders.get('set-cookie').split('; ');
  expect(cookie).toMatch(/^__Secure-outbox-console\.session_token=/);
  expect(attributes).toEqual(['Max-Age=604800', 'Path=/outbox', 'HttpOnly', 'Secure', 'SameSite=Lax']);
  expect(await sessionUserId(context, sending(cookie))).toBe(viewer.actor.id);

  await endSession({ ...context, requestHeaders: sending(cookie), responseHeaders });
  expect(responseHeaders.getSetCookie()[1]).toContain('session_token=; Max-Age=0');
  expect(await sessionUserId(context, sending(cookie))).toBeUndefined();
});
