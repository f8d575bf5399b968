import { expect, test } from 'vitest';
import { submitOperation } from '@/core/operations/decisions/submit-operation';
import { attachOrders, dryRun } from '@/test/support/operations';
import { dead } from '@/test/support/orders';
import { startReceiver } from '@/test/support/receiver';
import { evaluateAlerts } from './evaluate-alerts';
import { listAlerts } from './list-alerts';
import { sendNotices } from './send-notices';
import { testReceiver } from './test-receiver';

async function setUp(routingKey) {
  const pager = await startReceiver();
  const receivers = { pager: { pagerDuty: { routingKey, url: pager.url }, kinds: ['request'] } };
  const app = await attachOrders({}, { alerts: { receivers } });
  return { ...app, pager, shownTo: async (person) => (await listAlerts(person, {})).receivers[0] };
}

test('a notice that is refused and dropped leaves its failure, with the answer for admins', async () => {
  const key = 'k'.repeat(32);
  const { pager, shownTo, ...app } = await setUp(key);
  Object.assign(pager, { status: 400, answer: `Invalid routing key\0\n${key} ${'x'.repeat(100_000)}` });
  await app.orders.add(1, dead);
  await submitOperation(app.operator, { id: (await dryRun(app, {})).id, reason: 'a test' });
  await evaluateAlerts(app.system);
  await sendNotices(
    app.system,
    'pager',
    app.system.config.alerts.receivers.pager,
    new AbortController().signal,
  );

  const problem = 'It answered 400.';
  expect(await shownTo(app.approver)).toMatchObject({
    waiting: 0,
    problem,
    lastFailure: { problem, answer: null },
  });
  const { answer } = (await shownTo(app.admin)).lastFailure;
  expect(answer).toMatch(/^Invalid routing key \S+ x+$/);
  expect(answer).not.toContain(key);
  expect(answer).toHaveLength(500);
});

test("a test notice gives the receiver's answer, and is resolved at once", async () => {
  const { pager, shownTo, admin } = await setUp('k'.repeat(32));
  Object.assign(pager, { status: 400, answer: 'Invalid routing key' });
  expect(await testReceiver(admin, { receiver: 'pager' })).toEqual({
    accepted: false,
    problem: 'It answered 400.',
    answer: 'Invalid routing key',
  });
  pager.status = 202;
  expect(await testReceiver(admin, { receiver: 'pager' })).toMatchObject({ accepted: true });
  const [trigger, resolve] = pager.bodies();
  expect(resolve).toMatchObject({ event_action: 'resolve', dedup_key: trigger.dedup_key });
  expect(await shownTo(admin)).toMatchObject({
    problem: null,
    lastFailure: { recoveredAt: expect.any(String) },
  });
  await expect(testReceiver(admin, { receiver: 'constructor' })).rejects.toThrow('no receiver named');
});

test('a key of the wrong length is pointed out before anything is sent', async () => {
  const { shownTo, viewer } = await setUp('k'.repeat(20));
  expect((await shownTo(viewer)).problem).toMatch(/has 20 characters.* 32/);
});
