import { expect, vi } from 'vitest';
import { addPerson, firstAdminLink, joinBy } from '@/test/support/browser-session';
import { startCommand, writeConfig } from '@/test/support/console-process';
import { createDatabase, fixture } from '@/test/support/database';
import { createOrders, dead, ordersMapping, sentDaysAgo } from '@/test/support/orders';

/** A caller whose requests must succeed, and which returns their bodies. */
export const succeeding =
  (caller) =>
  async (method, route, body = undefined) => {
    const answer = await caller(method, route, body);
    expect(answer.status, `${method} ${route}: ${JSON.stringify(answer.body)}`).toBeLessThan(300);
    return answer.body;
  };

export const rowsOf = async ({ sql }) =>
  (await sql`select o::text from outbox o order by id`.values()).flat();

/** Operations over HTTP, by two people's tokens. */
export function operationsBy(operator, approver) {
  const until = (route, expected) =>
    vi.waitFor(
      async () => {
        const body = await operator('GET', route);
        expect(body, `${route} ${body.statusReason ?? ''}`).toMatchObject(expected);
        return body;
      },
      { timeout: 45_000, interval: 200 },
    );
  const reach = ({ id }, status) => until(`/operations/${id}`, { status });
  const dryRun = async (source, kind, select) =>
    reach(await operator('POST', '/operations', { source, kind, select }), 'previewed');
  const submit = ({ id, source }, rowsPerSecond = null) =>
    operator('POST', `/operations/${id}/submit`, {
      reason: 'a test',
      confirm: source,
      rowsPerSecond,
      canary: 0,
    });
  const approve = ({ id }) => approver('POST', `/operations/${id}/approve`, {});
  return {
    until,
    reach,
    dryRun,
    submit,
    approve,
    run: async (...request) => reach(await approve(await submit(await dryRun(...request))), 'completed'),
    /** Runs so slowly that one batch is all it does before it is paused. */
    async runAndPause(...request) {
      const { id } = await approve(await submit(await dryRun(...request), 0.001));
      await until(`/operations/${id}`, { counts: { applied: 1 } });
      return operator('POST', `/operations/${id}/pause`, {});
    },
  };
}

async function createSources() {
  const [orders, old, kept, purged] = await Promise.all([1, 2, 3, 4].map(() => createOrders()));
  const awkward = await createDatabase(fixture('awkward-rows.sql'));
  for (const type of ['Finished', 'Previewed', 'Requested', 'Paused', 'Left'])
    await orders.add(4, { ...dead, event_type: `'${type}'` });
  await orders.add(3, sentDaysAgo(1));
  await orders.sql.unsafe(`create table inbox as select message_id from outbox where id in (21, 22)`);
  await old.add(6, sentDaysAgo(9));
  await kept.add(4, { ...sentDaysAgo(9), aggregate_id: "'order-' || n" });
  await purged.add(6, {
    ...sentDaysAgo(9),
    published_at: "timestamptz '2024-03-01Z' + n * interval '1 day'",
  });
  const settings = {
    orders: {
      ...orders.source,
      sampling: { interval: '500ms', budget: 1 },
      inboxes: { billing: { table: 'inbox', messageId: 'message_id', keep: '7d', every: '1h' } },
    },
    old: old.source,
    purged: purged.source,
    kept: { ...kept.source, retention: { keep: '7d', cron: null } },
    awkward: { url: awkward.url, ...ordersMapping },
  };
  return { databases: { orders, old, kept, purged, awkward }, settings };
}

/** Starts a release on new databases, and leaves in its store one of each thing that a user can leave there. */
export async function useRelease(command, onStart) {
  const { databases, settings } = await createSources();
  const { args } = await writeConfig(settings, {
    store: (await createDatabase()).url,
    alerts: { rules: { dead: { dead: 0, for: '0s' } } },
  });
  const server = await startCommand(['serve', ...args], { command });
  onStart(server);

  const adminBrowser = await joinBy(server.url, await firstAdminLink(server), 'admin@example.com');
  const people = {
    operator: await addPerson(server, adminBrowser, 'operator@example.com', 'operator'),
    approver: await addPerson(server, adminBrowser, 'approver@example.com', 'approver'),
    limited: await addPerson(server, adminBrowser, 'limited@example.com', 'viewer', ['kept']),
  };
  const [admin, operator, approver] = [adminBrowser, people.operator.script, people.approver.script].map(
    succeeding,
  );
  const steps = operationsBy(operator, approver);

  await steps.until('/sources/orders', { dead: { value: 20 } });
  const awkwardRows = await rowsOf(databases.awkward);
  const ids = (await databases.awkward.sql`select id::text from outbox`.values()).flat();
  const operations = {
    replay: await steps.run('orders', 'replay', { q: 'type:Finished' }),
    purge: await steps.run('awkward', 'purge', { state: 'dead', ids }),
    dryRun: await steps.dryRun('orders', 'replay', { q: 'type:Previewed' }),
    request: await steps.submit(await steps.dryRun('orders', 'replay', { q: 'type:Requested' })),
    pausedReplay: await steps.runAndPause('orders', 'replay', { q: 'type:Paused' }),
    pausedSweep: await steps.runAndPause('old', 'purge', { olderThan: '7d' }),
  };

  for (const ids of [
    ['1', '2'],
    ['3', '4'],
  ])
    await steps.run('purged', 'purge', { ids });

  await operator('POST', '/sources/kept/holds', { aggregate: 'order-2', reason: 'a dispute' });
  const { policy } = (await operator('GET', '/retention')).items.find(({ source }) => source === 'kept');
  await approver('POST', '/sources/kept/retention/approve', { hash: policy.hash });
  await operator('POST', '/sources/old/silences', { for: '1d', reason: 'a migration' });
  await steps.until('/alerts', {
    items: expect.arrayContaining([
      expect.objectContaining({ source: 'orders', rule: 'dead', status: 'firing' }),
    ]),
  });
  await steps.until('/sources/orders/reconciliation', { inboxes: [{ unconsumed: { value: 1 } }] });

  return { server, args, databases, people, admin, operator, approver, steps, operations, awkwardRows };
}
