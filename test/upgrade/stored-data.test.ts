import { readFileSync, writeFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { browserAt, password } from '@/test/support/browser-session';
import { runCommand, startCommand } from '@/test/support/console-process';
import { builtReleases } from './support/releases';
import { rowsOf, succeeding, useRelease } from './support/use-release';

/** What must read the same before and after. Sentences that the console words anew on each request are left out. */
async function readStored({ admin, operator, operations }) {
  const read = (route) => admin('GET', route);
  const alerts = await read('/alerts');
  const { inboxes } = await read('/sources/orders/reconciliation');
  const stored = {
    users: (await read('/users')).items.map(({ id, email, role, sources, status }) => ({
      id,
      email,
      role,
      sources,
      status,
    })),
    tokens: (await operator('GET', '/tokens')).items.map(({ lastUsedAt, ...token }) => token),
    operations: (await read('/operations')).items,
    retention: (await read('/retention')).items.map(({ policy, ...rest }) => ({
      ...rest,
      policy: policy && { status: policy.status, approval: policy.approval },
    })),
    archives: await read('/sources/awkward/archives'),
    archive: await read(`/operations/${operations.purge.id}/archive`),
    receipt: await read(`/operations/${operations.replay.id}/receipt/download`),
    silences: alerts.silences,
    alert: alerts.items
      .filter(({ source, rule }) => source === 'orders' && rule === 'dead')
      .map(({ id, status, since }) => ({ id, status, since })),
    inboxes: inboxes.map(({ name, unconsumed }) => [name, unconsumed.value]),
    unconsumed: await read('/sources/orders/unconsumed?inbox=billing'),
  };
  for (const [name, { id }] of Object.entries(operations))
    stored[`${name} preview`] = (await read(`/operations/${id}`)).preview;
  return stored;
}

// The tests of a release run in order, on the one store.
describe.each(builtReleases)("today's build on the databases of the release $name", ({ command }) => {
  let server, used, before;

  beforeAll(async () => {
    used = await useRelease(command, (started) => (server = started));
    before = {
      stored: await readStored(used),
      audit: await used.admin('GET', '/audit?limit=200'),
      head: (await used.admin('GET', '/audit/verification')).head,
    };
    expect(await server.stop()).toEqual([0, null]);
    // With the inbox gone, a comparison that today's build shows can only be the release's.
    await used.databases.orders.sql`alter table inbox rename to away`;
    // On the same port, so that the browsers and scripts of before go on as they are.
    server = await startCommand(['serve', ...used.args], { port: Number(new URL(server.url).port) });
  }, 180_000);
  afterAll(() => server?.stop());

  test('sessions, passwords and tokens work, each with the reach that it had', async () => {
    const email = 'limited@example.com';
    const { browser, script } = used.people.limited;
    const signingIn = browserAt(server.url);
    expect((await signingIn('POST', '/session', { email, password: `not ${password}` })).status).toBe(401);
    await succeeding(signingIn)('POST', '/session', { email, password });

    for (const caller of [browser, script, signingIn])
      expect((await succeeding(caller)('GET', '/sources')).items).toMatchObject([{ name: 'kept' }]);
  });

  test('all that was stored reads as it did', async () => {
    expect(await readStored(used)).toMatchObject(before.stored);
  });

  test('health history is kept', async () => {
    // The release saw 20 dead rows before it replayed some, and today's build never has.
    const { series } = await used.admin('GET', '/sources/orders/history');
    expect(series.dead).toContain(20);
  });

  test('the dry run, the request and the paused runs finish with their rows applied', async () => {
    const { steps, operator, approver, operations, databases } = used;
    const { dryRun, request, pausedReplay, pausedSweep } = operations;
    await steps.approve(await steps.submit(dryRun));
    await steps.approve(request);
    for (const { id } of [pausedReplay, pausedSweep]) {
      await approver('POST', `/operations/${id}/pace`, { rowsPerSecond: null });
      await operator('POST', `/operations/${id}/resume`, {});
    }

    for (const [operation, rows] of [
      [dryRun, 4],
      [request, 4],
      [pausedReplay, 4],
      [pausedSweep, 6],
    ]) {
      const { counts } = await steps.reach(operation, 'completed');
      expect(counts).toMatchObject({ selected: rows, applied: rows, skipped: 0, unknown: 0 });
    }
    expect(await databases.orders.statuses()).toEqual({ pending: 16, dead: 4, sent: 3 });
    expect(await rowsOf(databases.old)).toEqual([]);
  });

  test('the finished replay can be recalled', async () => {
    await used.steps.run('orders', 'recall', { operation: used.operations.replay.id });

    const recalled = await used.databases.orders
      .sql`select status from outbox where event_type = 'Finished'`.values();
    expect(recalled.flat()).toEqual(['dead', 'dead', 'dead', 'dead']);
  });

  test('the policy runs with no new approval, and the hold keeps its row', async () => {
    expect(await runCommand(['purge', 'run', 'kept', ...used.args])).toMatchObject({ code: 0 });

    const left = await used.databases.kept.sql`select aggregate_id from outbox`.values();
    expect(left.flat()).toEqual(['order-2']);
  });

  test('the archive restores exactly', async () => {
    expect(await rowsOf(used.databases.awkward)).toEqual([]);

    await used.steps.run('awkward', 'restore', { operation: used.operations.purge.id });

    expect(await rowsOf(used.databases.awkward)).toEqual(used.awkwardRows);
  });

  test('an archive with no index is searched by a filter, gains an index, and is resent with the table', async () => {
    const q = 'sent:>2024-03-04T12:00Z sent:<2024-03-06T12:00Z';
    const search = () =>
      used.operator('GET', `/sources/purged/archives/messages?${new URLSearchParams({ q })}`);
    expect(await search()).toMatchObject({ items: [{ id: '4' }], progress: { read: 2, spared: 0 } });
    expect(await search()).toMatchObject({ items: [{ id: '4' }], progress: { read: 1, spared: 1 } });

    await used.steps.run('purged', 'replay', { state: 'sent', archived: true, q });

    const pending = await used.databases.purged
      .sql`select id::int from outbox where status = 'pending' order by 1`.values();
    expect(pending.flat()).toEqual([4, 5]);
  });

  test("the audit chain verifies, and begins with the release's entries", async () => {
    const verification = await used.admin('GET', `/audit/verification?head=${before.head}`);
    expect(verification.broken).toBeNull();
    expect(verification.entries).toBeGreaterThan(before.audit.items.length);
    const { items } = await used.admin('GET', '/audit?limit=200');
    expect(items.slice(-before.audit.items.length)).toMatchObject(before.audit.items);
    const ofKept = (entries) => entries.filter(({ source }) => source === 'kept');
    const filtered = (await used.admin('GET', '/audit?source=kept')).items;
    expect(filtered).toEqual(ofKept(items));
    expect(ofKept(before.audit.items)).not.toEqual([]);
  });

  test("an erasure rewrites the release's chunk, whose other rows still restore exactly", async () => {
    const { steps, admin, databases, operations, args } = used;
    const file = args[args.indexOf('--config') + 1];
    const config = parse(readFileSync(file, 'utf8'));
    config.sources.awkward = { ...config.sources.awkward, allow: ['erase'] };
    writeFileSync(file, stringify(config));
    await server.stop();
    server = await startCommand(['serve', ...args], { port: Number(new URL(server.url).port) });
    await databases.awkward.sql`delete from outbox where id = 7`;
    const others = await rowsOf(databases.awkward);
    await databases.awkward.sql`delete from outbox`;

    const { id } = await steps.run('awkward', 'erase', { q: 'aggregate:đơn-hàng-注文' });

    const { certificate } = await admin('GET', `/operations/${id}/receipt`);
    expect(certificate).toMatchObject({ erased: { copies: 1 }, remaining: { copies: 0, unreadChunks: 0 } });
    await steps.run('awkward', 'restore', { operation: operations.purge.id });
    expect(await rowsOf(databases.awkward)).toEqual(others);
    expect(await runCommand(['archive', 'verify', ...args])).toMatchObject({ code: 0 });
    expect((await admin('GET', `/audit/verification?head=${before.head}`)).broken).toBeNull();
  });
});
