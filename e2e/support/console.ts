import path from 'node:path';
import { expect, request } from '@playwright/test';
import { scratchFolder, startCommand, writeConfig } from '@/test/support/console-process';

export const password = 'a password for tests';

/** The built console on these sources, or on a database's URL, with a store of its own and no users yet. The caller stops it. */
export async function startConsole(sources, settings = {}) {
  const { args } =
    typeof sources === 'string'
      ? { args: [sources, '--data-dir', path.join(scratchFolder(), 'data')] }
      : await writeConfig(sources, settings);
  const server = await startCommand(['serve', ...args], { env: { TZ: 'America/Los_Angeles' } });
  const sessions = new Map();

  async function firstAdminLink() {
    await expect.poll(server.output).toContain('/welcome#');
    return /\S+\/welcome#\S+/.exec(server.output())[0];
  }

  async function startSession(role) {
    const email = `${role}@example.com`;
    const link =
      role === 'admin'
        ? await firstAdminLink()
        : (await call('admin', 'POST', '/users', { email, role })).link;
    const session = await request.newContext({ extraHTTPHeaders: { origin: server.url } });
    await send(session, 'POST', '/invitations/accept', { code: link.split('#')[1], email, password });
    await send(session, 'POST', '/session', { email, password });
    return session;
  }

  function sessionOf(role) {
    if (!sessions.has(role)) sessions.set(role, startSession(role));
    return sessions.get(role);
  }

  async function send(session, method, route, data) {
    const response = await session.fetch(`${server.url}/api/v1${route}`, { method, data });
    if (!response.ok()) throw new Error(`${method} ${route}: ${await response.text()}`);
    return response.json();
  }

  /** Calls /api/v1 as `<role>@example.com`, who is added when first needed. Throws on a refusal. */
  async function call(role, method, route, data = undefined) {
    return send(await sessionOf(role), method, route, data);
  }

  const storageState = async (role) => (await sessionOf(role)).storageState();
  return { ...server, args, firstAdminLink, call, storageState };
}
