import { expect, test } from 'vitest';
import { changeUser } from '@/core/access/change-user';
import { listAudit } from '@/core/audit/list-audit';
import { getOperation } from '@/core/operations/get-operation';
import { listOperations } from '@/core/operations/list-operations';
import { runOperations } from '@/core/operations/runner/run-operations';
import { startOperation } from '@/core/operations/start-operation';
import { approve, attachOrders, awaitOperation, dryRun } from '@/test/support/operations';
import { dead } from '@/test/support/orders';
import { approveOperation } from './approve-operation';
import { breakGlass } from './break-glass';
import { rejectOperation } from './reject-operation';
import { reviewBrokenGlass } from './review-broken-glass';
import { submitOperation } from './submit-operation';

const hour = 3_600_000;

async function attachDead(overrides) {
  const app = await attachOrders(overrides);
  await app.orders.add(10, dead);
  return app;
}

async function request(app, requester = app.operator, select = {}) {
  const { id } = await dryRun({ ...app, operator: requester }, { select });
  return submitOperation(requester, { id, reason: 'the broker is back' });
}

const attention = async (person) =>
  (await listOperations(person, { view: 'attention' })).items.map(({ id }) => id);

test('nobody approves their own request, by session or token, and the refusal is audited', async () => {
  const app = await attachDead();
  const { id, decisions } = await request(app, app.admin);
  const byToken = { ...app.admin, actor: { ...app.admin.actor, via: 'token' } };

  for (const self of [app.admin, byToken])
    await expect(approveOperation(self, { id })).rejects.toMatchObject({ code: 'own-request' });

  expect(decisions).toMatchObject({ approve: 'Nobody approves their own request.', cancel: null });
  expect([await attention(app.admin), await attention(app.approver), await attention(app.operator)]).toEqual([
    [],
    [id],
    [],
  ]);
  expect((await listAudit(app.viewer, { action: 'request.refused', operation: id })).items).toHaveLength(2);
  expect((await listAudit(app.viewer, { action: 'request.refused', source: 'orders' })).items).toHaveLength(
    2,
  );
  expect(await app.orders.statuses()).toEqual({ dead: 10 });
});

test("nobody submits another's dry run, which they could then approve", async () => {
  const app = await attachDead();
  const { id } = await dryRun(app, {});
  await expect(submitOperation(app.approver, { id, reason: 'mine now' })).rejects.toMatchObject({
    code: 'forbidden',
  });
  await expect(approveOperation(app.approver, { id })).rejects.toMatchObject({ code: 'wrong-status' });
});

test('two approvers must be two people, and a rejection is final', async () => {
  const app = await attachDead({ approval: { approvers: 2 } });
  const [{ id }, other] = [await request(app), await request(app)];

  const clicks = await Promise.allSettled([
    approveOperation(app.approver, { id }),
    approveOperation(app.approver, { id }),
  ]);
  expect(clicks.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
  expect((await getOperation(app.viewer, { id })).status).toBe('awaitingApproval');
  await approveOperation(app.admin, { id });
  await awaitOperation(app, { id }, 'completed');

  expect(await rejectOperation(app.approver, { id: other.id, reason: 'done already' })).toMatchObject({
    status: 'rejected',
    statusReason: 'Rejected by approver@example.com: done already',
  });
  await expect(approveOperation(app.admin, { id: other.id })).rejects.toMatchObject({ code: 'wrong-status' });
});

test('a team of one needs no approval', async () => {
  const app = await attachDead({ approval: { approvers: 0 } });
  expect((await awaitOperation(app, await request(app), 'completed')).counts.applied).toBe(10);
});

test('a dry run that was made under a laxer rule needs the approvals of the rule in force', async () => {
  const app = await attachDead({ approval: { approvers: 0 } });
  const { id } = await dryRun(app, {});
  const stricter = await app.replica({ orders: { ...app.orders.source, approval: { approvers: 2 } } });

  expect(
    await submitOperation({ ...stricter, actor: app.operator.actor }, { id, reason: 'now' }),
  ).toMatchObject({ status: 'awaitingApproval', approvalsNeeded: 2 });
});

test('small replays need no approval until together they pass the allowance', async () => {
  const app = await attachDead({ approval: { waiveUpTo: 5 } });
  const small = await dryRun(app, { select: { ids: ['1', '2', '3'] } });
  expect(small.approvalsNeeded).toBe(0);

  const both = await Promise.all([
    submitOperation(app.operator, { id: small.id, reason: 'few' }),
    request(app, app.approver, { ids: ['4', '5', '6'] }),
  ]);
  expect(both.map(({ approvalsNeeded }) => approvalsNeeded).sort()).toEqual([0, 1]);

  app.advance(2 * hour);
  expect((await request(app, app.operator, { ids: ['7', '8', '9'] })).approvalsNeeded).toBe(0);
  const discard = await dryRun(app, { kind: 'discard', select: { ids: ['10'] } });
  expect(discard.approvalsNeeded).toBe(1);
});

test('dry runs and requests expire, and their frozen rows go', async () => {
  const app = await attachDead();
  const [previewed, requested] = [await dryRun(app, {}), await request(app)];
  app.advance(5 * hour);

  await expect(approveOperation(app.approver, { id: requested.id })).rejects.toMatchObject({
    code: 'wrong-status',
    message: expect.stringContaining('not approved in time'),
  });
  await awaitOperation(app, previewed, 'expired');
  await expect.poll(async () => (await app.storeSql`select from operation_rows`).length).toBe(0);
});

test('a changed mapping voids a request, and a changed password does not', async () => {
  const app = await attachDead();
  const { id } = await request(app);
  const { source } = app.orders;
  const asApprover = async (settings) => ({
    ...(await app.replica({ orders: { ...source, ...settings } })),
    actor: app.approver.actor,
  });

  const widened = await asApprover({ replay: { set: ["status = 'pending'", 'payload = null'] } });
  await expect(approveOperation(widened, { id })).rejects.toThrow("The source's mapping has changed");

  const next = await request(app);
  const rotated = await asApprover({ url: source.url.replace('@', ':rotated@') });
  expect((await approveOperation(rotated, { id: next.id })).status).not.toBe('expired');
});

test('broken glass runs at once, and stays in view until someone else reviews it', async () => {
  const app = await attachDead();
  const { id } = await request(app, app.admin);
  await breakGlass(app.admin, { id, reason: 'nobody answers' });

  const done = await awaitOperation(app, { id }, 'completed');
  expect(done.brokenGlass).toMatchObject({ by: 'admin@example.com', reason: 'nobody answers', review: null });
  expect(await attention(app.viewer)).toEqual([id]);
  await expect(reviewBrokenGlass(app.admin, { id })).rejects.toMatchObject({ code: 'own-request' });
  await reviewBrokenGlass(app.approver, { id });
  expect(await attention(app.viewer)).toEqual([]);
});

test('roles are checked again when the run starts', async () => {
  const app = await attachDead();
  const stopRunner = app.run(runOperations);
  const previewed = await awaitOperation(
    app,
    await startOperation(app.operator, { source: 'orders', kind: 'replay' }),
    'previewed',
  );
  await stopRunner();
  await approve(app, previewed);
  await changeUser(app.admin, { id: app.approver.actor.id, role: 'viewer' });
  app.run(runOperations);

  expect((await awaitOperation(app, previewed, 'failed')).statusReason).toBe(
    'approver@example.com no longer has the approver role for this source.',
  );
  expect(await app.orders.statuses()).toEqual({ dead: 10 });
});

test('disabling a person takes back their approvals and cancels their requests', async () => {
  const app = await attachDead({ approval: { approvers: 2 } });
  const [approved, own] = [await request(app), await request(app, app.approver)];
  await approveOperation(app.approver, { id: approved.id });

  await changeUser(app.admin, { id: app.approver.actor.id, disabled: true });

  expect(await getOperation(app.viewer, approved)).toMatchObject({
    status: 'awaitingApproval',
    approvals: [],
  });
  expect((await getOperation(app.viewer, own)).status).toBe('cancelled');
});
