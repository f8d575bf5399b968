import { createHmac } from 'node:crypto';
import { expect, test } from 'vitest';
import { readHealth } from '@/core/health/read-health';
import { runSamplers } from '@/core/health/run-samplers';
import { breakGlass } from '@/core/operations/decisions/break-glass';
import { submitOperation } from '@/core/operations/decisions/submit-operation';
import { parseConfig } from '@/server/config/load-config';
import { quickSampling } from '@/test/support/health';
import { attachOrders, awaitOperation, dryRun, runOperation } from '@/test/support/operations';
import { dead } from '@/test/support/orders';
import { startReceiver } from '@/test/support/receiver';
import { endSilence } from './end-silence';
import { evaluateAlerts } from './evaluate-alerts';
import { listAlerts } from './list-alerts';
import { runAlerts } from './run-alerts';
import { sendNotices } from './send-notices';
import { startSilence } from './start-silence';

const key = Buffer.alloc(24, 7);
const secret = `whsec_${key.toString('base64')}`;
const noFindings = { 'critical-finding': false, 'warning-finding': false };

async function watch(rules, overrides) {
  const [chat, pager, hook] = [await startReceiver(), await startReceiver(), await startReceiver()];
  const receivers = {
    chat: { slack: chat.url },
    pager: { pagerDuty: { routingKey: 'key', url: pager.url }, severity: 'critical' },
    hook: { webhook: { url: hook.url, secret } },
  };
  const app = await attachOrders(
    { ...quickSampling, ...overrides },
    { alerts: { receivers, rules: { ...noFindings, ...rules } } },
  );
  app.run(runSamplers);
  /** Evaluates a reading for which `holds` is true, and sends what comes of it. */
  async function step(holds = () => true) {
    await expect
      .poll(() => readHealth(app.viewer, 'orders'))
      .toSatisfy((health) => health.sampledAt !== null && !health.stale && holds(health));
    await evaluateAlerts(app.system);
    for (const [name, receiver] of Object.entries(app.system.config.alerts.receivers))
      await sendNotices(app.system, name, receiver, new AbortController().signal);
    return hook.bodies().map(({ type }) => type);
  }
  return { ...app, chat, pager, hook, step };
}

const deadAre = (count) => (health) => health.dead.value === count;

test('the list has what is firing first, and of that what is critical', async () => {
  const app = await watch({
    a: { dead: 0, for: '5m', severity: 'critical' },
    b: { dead: 0, for: '0s', severity: 'warning' },
    c: { dead: 0, for: '0s', severity: 'critical' },
    dead: false,
  });
  await app.orders.add(1, dead);
  await app.step(deadAre(1));
  expect((await listAlerts(app.viewer, {})).items.map(({ rule }) => rule)).toEqual(['c', 'b', 'a']);
});

test('an alert fires after its duration, stays while the source is unreadable, and is resolved', async () => {
  const app = await watch({ dead: { dead: 0, for: '5m', severity: 'critical' } });
  await app.orders.add(2, { ...dead, payload: `'{"note": "in the payload"}'` });
  expect(await app.step(deadAre(2))).toEqual([]);
  expect((await listAlerts(app.viewer, {})).items).toMatchObject([{ rule: 'dead', status: 'pending' }]);

  app.advance(6 * 60_000);
  expect(await app.step(deadAre(2))).toEqual(['alert.firing']);
  await app.orders.sql`alter table outbox rename to away`;
  expect(await app.step(deadAre(null))).toEqual(['alert.firing']);
  await app.orders.sql.unsafe('delete from away; alter table away rename to outbox');
  expect(await app.step(deadAre(0))).toEqual(['alert.firing', 'alert.resolved']);

  const link = 'http://127.0.0.1:3000/sources/orders/messages?state=dead';
  const [trigger, resolve] = app.pager.bodies();
  expect(trigger).toMatchObject({
    routing_key: 'key',
    event_action: 'trigger',
    payload: {
      summary: 'orders: rows are dead. Dead rows have reached 2.',
      source: 'orders',
      severity: 'critical',
    },
    links: [{ href: link }],
  });
  expect(resolve).toEqual({ routing_key: 'key', event_action: 'resolve', dedup_key: trigger.dedup_key });
  expect(app.chat.bodies().map(({ text }) => text)).toEqual([
    'Critical · orders: rows are dead',
    'Resolved · orders: rows are dead',
  ]);
  const [{ headers, body }] = app.hook.requests;
  expect(headers['webhook-signature']).toBe(
    `v1,${createHmac('sha256', key).update(`${headers['webhook-id']}.${headers['webhook-timestamp']}.${body}`).digest('base64')}`,
  );
  expect(JSON.stringify([app.chat, app.pager, app.hook])).not.toMatch(/in the payload|timeout after/);
});

test('three replicas send a notice once, through an outage that holds up no other receiver', async () => {
  const app = await watch({ backlog: { backlog: 2, for: '0s' } });
  app.hook.status = 503;
  for (const replica of [app.system, await app.replica(), await app.replica()]) app.run(runAlerts, replica);
  await app.orders.add(3);
  await expect.poll(() => app.chat.requests.length).toBe(1);
  await app.orders.sql`delete from outbox`;
  await expect.poll(() => app.chat.requests.length).toBe(2);
  expect((await listAlerts(app.viewer, {})).receivers).toContainEqual({
    name: 'hook',
    type: 'webhook',
    waiting: 2,
    problem: 'It answered 503.',
    lastFailure: expect.objectContaining({ problem: 'It answered 503.', recoveredAt: null }),
  });

  app.hook.status = 200;

  await expect.poll(async () => (await app.storeSql`select from notices`).length).toBe(0);
  expect(app.hook.bodies().map(({ type }) => type)).toEqual(['alert.firing', 'alert.resolved']);
  expect([app.chat.attempts, app.pager.attempts]).toEqual([2, 0]);
});

test('a silence holds an alert back until it ends', async () => {
  const app = await watch({ dead: { dead: 0, for: '0s' } });
  const { id } = await startSilence(app.operator, {
    name: 'orders',
    rule: 'dead',
    for: '2 hours',
    reason: 'a deploy',
  });
  await app.orders.add(1, dead);
  expect(await app.step(deadAre(1))).toEqual([]);
  expect((await listAlerts(app.viewer, {})).items).toMatchObject([{ status: 'silenced' }]);

  await endSilence(app.operator, { name: 'orders', id });

  expect(await app.step()).toEqual(['alert.firing']);
});

test('old rows that were just replayed page nobody, and a finding does', async () => {
  const rules = {
    dead: false,
    'oldest-age': { oldestAge: '1h', for: '0s' },
    down: { findings: ['unreachable'], for: '0s' },
  };
  const app = await watch(rules);
  await app.orders.add(2, { ...dead, occurred_at: "now() - interval '3 days'" });
  await runOperation(app, {});
  expect(await app.step(({ oldestAgeSeconds }) => oldestAgeSeconds.value > 86_400)).toEqual([]);

  await app.orders.sql`drop table outbox`;
  await app.step(({ findings }) => findings.some(({ code }) => code === 'unreachable'));
  expect(app.hook.bodies()).toMatchObject([{ data: { rule: 'down', title: 'orders: unreachable' } }]);
});

test("requests, broken glass and a run that paused itself are sent, and users' text stays text", async () => {
  const app = await watch({ dead: false }, { pace: { canaryTimeout: '0s' } });
  await app.orders.add(9, dead);
  const { id } = await dryRun(app, {});
  await submitOperation(app.operator, {
    id,
    canary: 2,
    reason: `<!channel> *now* <http://x|y> ${'&'.repeat(1900)}`,
  });
  expect(await app.step()).toEqual(['request.firing']);
  await breakGlass(app.admin, { id, reason: '😀'.repeat(900) });
  await awaitOperation(app, { id }, 'paused');

  expect(await app.step()).toEqual(['request.firing', 'request.resolved', 'pause.firing', 'glass.firing']);
  const [, reason, , link] = app.chat.bodies()[0].blocks.map(({ text }) => text);
  expect(reason).toMatchObject({
    type: 'plain_text',
    text: expect.stringMatching(/: &lt;!channel&gt; \*now\* &lt;http:\/\/x\|y&gt; (&amp;)+…$/),
  });
  expect(reason.text.length).toBeLessThanOrEqual(3000);
  expect(link.text).toBe(`<http://127.0.0.1:3000/operations/${id}|Open in Outbox Console>`);
  expect(app.pager.bodies().at(-1).payload.summary).toHaveLength(1024);
});

test('a wrong receiver or rule is refused by line, and no address is quoted', () => {
  const refusal = (alerts) => () => parseConfig(`sources: {}\nalerts:\n  ${alerts}`, 'a.yaml');
  expect(refusal('receivers: { chat: { slack: hooks/SECRET } }')).toThrow(
    /^a.yaml:3: alerts.receivers.chat.slack: expected an http[^\n]*address$/m,
  );
  expect(refusal('rules: { two: { dead: 1, backlog: 1 } }')).toThrow('expected exactly one of oldestAge');
  expect(refusal('rules: { one: { dead: 1, sources: [odrers] } }')).toThrow(
    'there is no source named odrers',
  );
});
