import { expect, test } from 'vitest';
import { minute } from '@/contract/duration';
import { readHealth } from '@/core/health/read-health';
import { runSamplers } from '@/core/health/run-samplers';
import { rejectOperation } from '@/core/operations/decisions/reject-operation';
import { submitOperation } from '@/core/operations/decisions/submit-operation';
import { createContexts } from '@/test/support/context';
import { createTenants } from '@/test/support/groups';
import { quickSampling } from '@/test/support/health';
import { dryRun } from '@/test/support/operations';
import { createOrders, dead } from '@/test/support/orders';
import { startReceiver } from '@/test/support/receiver';
import { evaluateAlerts } from './evaluate-alerts';
import { sendNotices } from './send-notices';

const secret = `whsec_${Buffer.alloc(24, 7).toString('base64')}`;

async function setUp(source, wishes = {}, settings = {}) {
  const [chat, pager, hook] = [await startReceiver(), await startReceiver(), await startReceiver()];
  const kinds = ['request'];
  const receivers = {
    chat: { slack: chat.url, kinds, ...wishes.chat },
    pager: { pagerDuty: { routingKey: 'key', url: pager.url }, kinds, severity: 'critical', ...wishes.pager },
    hook: { webhook: { url: hook.url, secret }, kinds, ...wishes.hook },
  };
  const app = await createContexts({ orders: source }, { alerts: { receivers, ...settings } });
  /** Lets some minutes pass, has these replicas do their work at once, and counts what each receiver has had. */
  async function after(minutes, replicas = [app.system]) {
    app.advance(minutes * minute);
    await Promise.all(
      replicas.map(async (replica) => {
        await evaluateAlerts(replica);
        for (const [name, receiver] of Object.entries(replica.config.alerts.receivers))
          await sendNotices(replica, name, receiver, new AbortController().signal);
      }),
    );
    return { chat: chat.requests.length, pager: pager.requests.length, hook: hook.requests.length };
  }
  const request = async (source = 'orders') =>
    submitOperation(app.operator, { id: (await dryRun(app, { source })).id, reason: 'a test' });
  const readUntil = (holds) => expect.poll(() => readHealth(app.viewer, 'orders')).toSatisfy(holds);
  return { ...app, chat, pager, hook, after, request, readUntil };
}

async function withDeadRows() {
  const orders = await createOrders(quickSampling);
  await orders.add(3, { ...dead, last_error: "'private error'", payload: `'{"note": "private payload"}'` });
  return orders;
}

test('by default a request is a warning, is sent once, and says what is at stake', async () => {
  const orders = await withDeadRows();
  await orders.add(2, {
    occurred_at: "now() - interval '2 hours'",
    attempt_count: 9,
    last_error: "'private error'",
  });
  const app = await setUp(orders.source);
  app.run(runSamplers);
  await app.readUntil(({ verdict }) => verdict.level === 'critical');
  const { expiresAt } = await app.request();
  expect(await app.after(0)).toEqual({ chat: 1, pager: 0, hook: 1 });
  expect(await app.after(120)).toEqual({ chat: 1, pager: 0, hook: 1 });

  const [{ data }] = app.hook.bodies();
  expect(data).toMatchObject({
    severity: 'warning',
    message: 'Replay of 3 dead rows, requested by operator@example.com: a test',
    stakes: {
      rows: 3,
      expiresAt,
      health: { verdict: 'critical', backlog: { value: 2 }, dead: { value: 3 } },
    },
  });
  expect(data.stakes.summary).toMatch(
    /^Verdict: critical \(.+\)\. Backlog: 2, oldest 2h\. Dead rows: 3\. It expires at .* UTC\.$/,
  );
  expect(app.chat.requests[0].body).toContain(data.stakes.summary);
  expect(JSON.stringify([app.chat.requests, app.hook.requests])).not.toContain('private');
});

test('repeats and an escalation are sent once by several replicas, go on after a restart, and end for all who heard', async () => {
  const app = await setUp((await withDeadRows()).source, {
    hook: { requests: { repeatEvery: '10m' } },
    pager: { kinds: [], requests: { escalateAfter: '15m', repeatEvery: '30m' } },
    chat: { kinds: [], labels: { team: 'another' }, requests: { escalateAfter: '1m' } },
  });
  const { id } = await app.request();
  const both = [app.system, await app.replica()];
  expect(await app.after(0, both)).toEqual({ chat: 0, pager: 0, hook: 1 });
  expect(await app.after(9, both)).toEqual({ chat: 0, pager: 0, hook: 1 });
  expect(await app.after(1, both)).toEqual({ chat: 0, pager: 0, hook: 2 });
  const restarted = [await app.replica(), await app.replica()];
  expect(await app.after(5, restarted)).toEqual({ chat: 0, pager: 1, hook: 2 });
  expect(await app.after(30, restarted)).toEqual({ chat: 0, pager: 2, hook: 3 });
  await rejectOperation(app.approver, { id });
  expect(await app.after(0, restarted)).toEqual({ chat: 0, pager: 3, hook: 4 });
  expect(await app.after(60, restarted)).toEqual({ chat: 0, pager: 3, hook: 4 });

  const pages = app.pager.bodies();
  expect(pages.map(({ event_action }) => event_action)).toEqual(['trigger', 'trigger', 'resolve']);
  expect(new Set(pages.map(({ dedup_key }) => dedup_key)).size).toBe(1);
  expect(pages[0].payload).toMatchObject({
    severity: 'critical',
    summary: expect.stringMatching(/escalated.*waited 15m/),
  });
  expect(new Set(app.hook.requests.map(({ headers }) => headers['webhook-id'])).size).toBe(4);
});

test('repeats do not pile up for a receiver that is down, and one that never heard is not told of the end', async () => {
  const app = await setUp((await withDeadRows()).source, {
    hook: { requests: { repeatEvery: '1m' } },
    pager: { requests: { escalateAfter: '1h' } },
  });
  const { id } = await app.request();
  app.hook.status = 503;
  for (let round = 0; round < 4; round += 1) await app.after(2);
  app.hook.status = 200;
  await rejectOperation(app.approver, { id });
  expect(await app.after(2)).toEqual({ chat: 2, pager: 0, hook: 2 });
});

test("a request takes its source's severity as that rises, and its end is sent though the source has recovered", async () => {
  const orders = await withDeadRows();
  const app = await setUp(orders.source, {}, { requestSeverity: 'source' });
  app.run(runSamplers);
  await app.readUntil((health) => health.dead.value === 3);
  const { id } = await app.request();
  expect(await app.after(0)).toEqual({ chat: 1, pager: 0, hook: 1 });
  await orders.sql`alter table outbox rename to away`;
  await app.readUntil(({ verdict }) => verdict.level === 'critical');
  expect(await app.after(0)).toEqual({ chat: 2, pager: 1, hook: 2 });
  await orders.sql`alter table away rename to outbox`;
  await app.readUntil(({ verdict }) => verdict.level !== 'critical');
  expect(await app.after(0)).toEqual({ chat: 2, pager: 1, hook: 2 });
  await rejectOperation(app.approver, { id });
  expect(await app.after(0)).toEqual({ chat: 3, pager: 2, hook: 3 });
});

test('a request that the first release announced is not announced again, and its end is sent', async () => {
  const app = await setUp((await withDeadRows()).source);
  const { id } = await app.request();
  await app.after(0);
  await app.storeSql`update alerts set told = null`;
  expect(await app.after(1)).toEqual({ chat: 1, pager: 0, hook: 1 });
  await app.storeSql`update alerts set told = null`;
  await rejectOperation(app.approver, { id });
  expect(await app.after(0)).toEqual({ chat: 2, pager: 0, hook: 2 });
});

test('a request on a group is one notice, which names the members that have rows in it', async () => {
  const tenants = await createTenants(['t_1', 't_2', 't_3']);
  await tenants.add('t_1', 2, dead);
  await tenants.add('t_3', 5, dead);
  const app = await setUp(tenants.source);
  await app.request();
  expect(await app.after(0)).toMatchObject({ hook: 1 });
  expect(app.hook.bodies()[0].data.stakes).toMatchObject({
    rows: 7,
    members: { count: 2, largest: ['t_3', 't_1'] },
    summary: expect.stringContaining('It covers 2 members: t_3 and t_1.'),
  });
});
