import postgres from 'postgres';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { addPerson, browserAt, firstAdminLink, joinBy, password } from '@/test/support/browser-session';
import { runCommand, startCommand, writeConfig } from '@/test/support/console-process';
import { createOrders } from '@/test/support/orders';

let config, server, admin, link, store;
const whoIs = async (caller) => (await caller('GET', '/session')).body.user;

beforeAll(async () => {
  const { source } = await createOrders();
  config = await writeConfig({ orders: source, billing: source });
  server = await startCommand(['serve', ...config.args]);
  store = postgres(config.store, { idle_timeout: 1 });
  link = await firstAdminLink(server);
  expect((await server.api()('GET', '/session')).body).toMatchObject({
    needsFirstAdmin: true,
    demoRoles: [],
  });
  admin = await joinBy(server.url, link, 'First@Example.com');
});
afterAll(() => server.stop());

describe('getting in', () => {
  test('the printed link makes one admin, once', async () => {
    expect(await whoIs(admin)).toMatchObject({ email: 'first@example.com', role: 'admin' });
    const again = { code: link.split('#')[1], email: 'second@example.com', password };
    expect((await server.api()('POST', '/invitations/accept', again)).status).toBe(404);
    expect((await server.api()('GET', '/session')).body.needsFirstAdmin).toBe(false);
  });

  test('there is no sign-up, and no one-click sign-in', async () => {
    const body = JSON.stringify({ name: 'x', email: 'stranger@example.com', password });
    expect((await fetch(`${server.url}/api/auth/sign-up/email`, { method: 'POST', body })).status).toBe(404);
    expect((await server.api()('POST', '/session/demo', { role: 'admin' })).status).toBe(404);
  });

  test('a wrong password and an unknown person get the same answer, and are audited', async () => {
    const wrong = await server.api()('POST', '/session', { email: 'first@example.com', password: 'wrong' });
    const unknown = await server.api()('POST', '/session', { email: 'unknown@example.com', password });
    expect([wrong.status, wrong.body]).toEqual([401, unknown.body]);
    const { items } = (await admin('GET', '/audit?action=session.refused')).body;
    expect(items.map(({ detail }) => detail.email)).toEqual(['unknown@example.com', 'first@example.com']);
  });

  test('`user add` prints a link; a short password does not use it up; a new password ends old sessions', async () => {
    const added = await runCommand(['user', 'add', 'cli@example.com', '--role', 'operator', ...config.args]);
    const code = added.stdout.trim().split('#')[1];
    const short = await server.api()('POST', '/invitations/accept', { code, password: 'short' });
    expect(short.body.error.message).toBe('password: use at least 12 characters');
    const first = await joinBy(server.url, added.stdout);
    const { id, role } = await whoIs(first);
    expect(role).toBe('operator');

    const second = await joinBy(server.url, (await admin('POST', `/users/${id}/invitation`)).body.link);
    expect([await whoIs(first), (await whoIs(second)).id]).toEqual([null, id]);
  });

  test('the cookie is hidden from scripts, and is dead after signing out', async () => {
    const browser = browserAt(server.url);
    const { headers } = await browser('POST', '/session', { email: 'first@example.com', password });
    const cookie = headers.getSetCookie().find((line) => line.includes('session_token'));
    expect(cookie).toMatch(/HttpOnly.*SameSite=Lax/);
    expect((await browser('DELETE', '/session')).status).toBe(200);
    expect(await whoIs(browserAt(server.url, { cookie: cookie.split(';')[0] }))).toBeNull();
  });

  test.each(['https://elsewhere.example', 'null', undefined])(
    'a cookie cannot write from origin %s',
    async (origin) => {
      const refused = await admin(
        'POST',
        '/users',
        { email: 'planted@example.com', role: 'admin' },
        { origin },
      );
      expect(refused.status).toBe(403);
      expect(await store`select from users where email = 'planted@example.com'`).toHaveLength(0);
    },
  );
});

describe('tokens', () => {
  test('`token create` prints the token alone, and the store has only its hash', async () => {
    const { stdout } = await runCommand([
      'token',
      'create',
      'first@example.com',
      '--role',
      'viewer',
      ...config.args,
    ]);
    expect(stdout).toMatch(/^oc_[\w-]+\n$/);
    const script = server.api(stdout.trim());
    expect(await whoIs(script)).toMatchObject({ email: 'first@example.com', role: 'viewer' });
    expect((await script('POST', '/tokens', { name: 'child' })).status).toBe(403);
    expect(JSON.stringify(await store`table tokens`)).not.toContain(stdout.slice(3, 20));
  });

  test('a token has what both it and its owner have', async () => {
    const { id, browser } = await addPerson(server, admin, 'narrow@example.com', 'approver');
    expect((await browser('POST', '/tokens', { name: 'wider', role: 'admin' })).status).toBe(403);
    const { secret } = (await browser('POST', '/tokens', { name: 'orders', sources: ['orders'] })).body;
    expect(await whoIs(server.api(secret))).toMatchObject({ role: 'approver', sources: ['orders'] });

    await admin('POST', `/users/${id}`, { role: 'viewer', sources: ['billing'] });
    expect(await whoIs(server.api(secret))).toMatchObject({ role: 'viewer', sources: [] });
    expect((await server.api(secret)('GET', '/audit?action=config')).body.items).toEqual([]);
    expect((await browser('POST', '/tokens', { name: 'other', sources: ['orders'] })).status).toBe(404);
  });

  test('a token stops when it expires or is revoked', async () => {
    const brief = (await admin('POST', '/tokens', { name: 'brief', expiresIn: '200ms' })).body;
    await expect.poll(async () => (await server.api(brief.secret)('GET', '/audit')).status).toBe(401);
    const { token, secret } = (await admin('POST', '/tokens', { name: 'revoked' })).body;
    expect((await admin('DELETE', `/tokens/${token.id}`)).status).toBe(200);
    expect(await whoIs(server.api(secret))).toBeNull();
    expect((await admin('POST', '/tokens', { name: 'for ever', expiresIn: '400d' })).status).toBe(400);
  });

  test('disabling a person ends their sessions and tokens, and enabling brings neither back', async () => {
    const { id, browser, script } = await addPerson(server, admin, 'leaver@example.com', 'admin');
    const signIn = () => server.api()('POST', '/session', { email: 'leaver@example.com', password });
    await admin('POST', `/users/${id}`, { disabled: true });
    expect([await whoIs(browser), await whoIs(script), (await signIn()).status]).toEqual([null, null, 401]);
    await admin('POST', `/users/${id}`, { disabled: false });
    expect([await whoIs(browser), await whoIs(script), (await signIn()).status]).toEqual([null, null, 200]);
  });
});

describe('Idempotency-Key', () => {
  test('a repeat gets the first answer, and another request with the key is refused', async () => {
    const send = (name) => admin('POST', '/tokens', { name }, { 'idempotency-key': 'one' });
    const together = await Promise.all([send('once'), send('once'), send('once')]);
    const repeat = await send('once');
    expect(repeat.headers.get('idempotent-replayed')).toBe('true');
    for (const { status, body } of together)
      expect(status === 409 || body.secret === repeat.body.secret).toBe(true);
    expect(await store`select from tokens where name = 'once'`).toHaveLength(1);
    expect((await send('other')).body.error.code).toBe('key-reused');
    expect(JSON.stringify(await store`table idempotency_keys`)).not.toContain(repeat.body.secret);
  });

  test('a refusal frees the key', async () => {
    const send = (name) => admin('POST', '/tokens', { name }, { 'idempotency-key': 'two' });
    expect([(await send('')).status, (await send('mended')).status]).toEqual([400, 200]);
  });
});

describe('the audit commands', () => {
  test('`audit export` and the download give the same entries, and a spreadsheet gets no formula', async () => {
    await admin('POST', '/users', { email: '+plus@example.com', role: 'viewer' }).then(({ body }) =>
      joinBy(server.url, body.link),
    );
    const { stdout } = await runCommand(['audit', 'export', ...config.args]);
    const entries = stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(entries.map(({ sequence }) => sequence)).toEqual(entries.map((_, index) => index + 1));
    expect(entries.at(-1)).toMatchObject({ action: 'audit.exported', actor: 'system:cli' });
    expect((await admin('GET', '/audit/export')).body.startsWith(stdout)).toBe(true);
    expect((await admin('GET', '/audit/export?format=csv&actor=plus')).body).toContain(
      ",'+plus@example.com,session.started,",
    );
  });

  test('`audit verify` catches a store put back to an earlier state only with a head from elsewhere', async () => {
    const verify = (...args) => runCommand(['audit', 'verify', ...args, ...config.args]);
    const [earlier] = await store`table audit_head`;
    await admin('POST', '/tokens', { name: 'to be hidden' });
    const { head } = (await admin('GET', '/audit/verification')).body;
    const [recorded] =
      await store`select sequence, mac from audit_entries where action = 'audit.verified' order by sequence desc`;
    expect(await verify('--head', head)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining(`Head: ${recorded.sequence}:${recorded.mac}`),
    });

    await store`alter table audit_entries disable trigger append_only`;
    await store`delete from audit_entries where sequence > ${earlier.sequence}`;
    await store`update audit_head set sequence = ${earlier.sequence}, link = ${earlier.link}`;
    const hidden = Number(earlier.sequence) + 1;
    expect(await verify('--head', head)).toMatchObject({
      code: 1,
      stdout: expect.stringContaining(`entry ${hidden} is missing`),
    });
    expect((await admin('GET', '/audit/verification')).body.broken).toBeNull();

    await admin('POST', '/tokens', { name: 'in its place' });
    expect((await admin('GET', `/audit/verification?head=${head}`)).body.broken.sequence).toBe(hidden);
  });
});
