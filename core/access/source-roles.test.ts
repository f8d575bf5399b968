import { expect, test } from 'vitest';
import { actorFor } from '@/core/actors';
import { listAudit } from '@/core/audit/list-audit';
import { whyUnauthorized } from '@/core/operations/approval-rules';
import { approveOperation } from '@/core/operations/decisions/approve-operation';
import { breakGlass } from '@/core/operations/decisions/break-glass';
import { reviewBrokenGlass } from '@/core/operations/decisions/review-broken-glass';
import { submitOperation } from '@/core/operations/decisions/submit-operation';
import { getOperation } from '@/core/operations/get-operation';
import { listOperations } from '@/core/operations/list-operations';
import { startOperation } from '@/core/operations/start-operation';
import { loadOperation } from '@/core/operations/stored-operation';
import { liftHold } from '@/core/retention/lift-hold';
import { listRetention } from '@/core/retention/list-retention';
import { placeHold } from '@/core/retention/place-hold';
import { revealMessage } from '@/core/triage/reveal-message';
import { createContexts } from '@/test/support/context';
import { createTenants } from '@/test/support/groups';
import { awaitOperation, dryRun } from '@/test/support/operations';
import { createOrders, dead } from '@/test/support/orders';
import { addUser } from './add-user';
import { changeUser } from './change-user';
import { createToken } from './create-token';
import { identifyToken } from './identify';
import { listUsers } from './list-users';

async function setUp(sources) {
  const app = await createContexts(sources);
  let count = 0;
  async function someone(scope) {
    const { user } = await addUser(app.admin, {
      email: `${(count += 1)}@example.com`,
      role: 'viewer',
      ...scope,
    });
    return { ...app.system, actor: await actorFor(app.system, user.id) };
  }
  const request = async (source) =>
    submitOperation(app.operator, { id: (await dryRun(app, { source })).id, reason: 'a test' });
  const whyNot = async ({ id }, context = app.system) =>
    whyUnauthorized(context, await loadOperation(context, id));
  return { ...app, someone, request, whyNot };
}

async function withDeadRows(overrides) {
  const orders = await createOrders(overrides);
  await orders.add(2, dead);
  return orders.source;
}

test('an approver of one source approves there alone, and must still be one when the run starts', async () => {
  const app = await setUp({ orders: await withDeadRows(), payments: await withDeadRows() });
  const person = await app.someone({ sourceRoles: { payments: 'approver' } });
  const [orders, payments] = [await app.request('orders'), await app.request('payments')];
  expect((await listOperations(person, { view: 'attention' })).items).toMatchObject([{ id: payments.id }]);
  const refusal = 'This takes the approver role; yours on orders is viewer.';
  expect((await getOperation(person, orders)).decisions.approve).toBe(refusal);
  await expect(approveOperation(person, { id: orders.id })).rejects.toThrow(refusal);

  await approveOperation(person, { id: payments.id });
  await awaitOperation(app, payments, 'completed');
  expect(await app.whyNot(payments)).toBeUndefined();
  await changeUser(app.admin, { id: person.actor.id, sourceRoles: { orders: 'admin' } });
  expect(await app.whyNot(payments)).toBe('1@example.com no longer has the approver role for this source.');
});

test('a role on a group covers its members, and one on a member covers nothing more', async () => {
  const tenants = await createTenants(['t_1', 't_2']);
  await tenants.add('t_1', 1, dead);
  const app = await setUp({ tenants: tenants.source });
  const ofGroup = await app.someone({ sourceRoles: { tenants: 'approver' } });
  const ofMember = await app.someone({ sourceRoles: { 'tenants.t_1': 'admin' } });
  for (const source of ['tenants', 'tenants.t_2'])
    await expect(startOperation(ofMember, { source, kind: 'replay' })).rejects.toThrow(
      'takes the operator role',
    );
  await expect(approveOperation(ofMember, { id: (await app.request('tenants')).id })).rejects.toThrow(
    'takes the approver role',
  );
  const request = await app.request('tenants.t_1');
  await approveOperation(ofGroup, { id: request.id });
  await awaitOperation(app, request, 'completed');
});

test('a further role shows its source to a limited person, and a high role elsewhere does nothing there', async () => {
  const source = await withDeadRows({ masking: { reveal: 'approver' } });
  const app = await setUp({ orders: source, payments: source, hidden: source });
  const person = await app.someone({
    role: 'admin',
    sources: ['orders'],
    sourceRoles: { payments: 'operator' },
  });
  const [payments, hidden] = [await app.request('payments'), await app.request('hidden')];
  expect((await listOperations(person, {})).items).toMatchObject([{ id: payments.id }]);
  expect(new Set((await listAudit(person, {})).items.map(({ source }) => source))).toEqual(
    new Set(['payments']),
  );
  await expect(approveOperation(person, { id: hidden.id })).rejects.toThrow('There is no operation');
  await expect(breakGlass(person, { id: payments.id, reason: 'a test' })).rejects.toThrow(
    'takes the admin role',
  );

  const reveal = (name) => revealMessage(person, { name, id: '1', reason: 'a test' });
  await expect(reveal('payments')).rejects.toThrow(
    'takes the approver role on this source; yours is operator',
  );
  await reveal('orders');
});

test('a hold is lifted, and seen unmasked, by the role in the source where it was placed', async () => {
  const source = await withDeadRows({ masking: { reveal: 'approver' }, retention: { keep: '7d' } });
  const app = await setUp({ orders: source, payments: source });
  const person = await app.someone({ sourceRoles: { orders: 'admin' } });
  const { id } = await placeHold(app.operator, {
    name: 'payments',
    aggregate: 'private@example.com',
    reason: 'a test',
  });
  const seenBy = async (reader) => JSON.stringify(await listRetention(reader, {}));
  expect(await seenBy(app.approver)).toContain('private@');
  expect(await seenBy(person)).not.toContain('private@');
  await expect(liftHold(person, { name: 'orders', id, reason: 'a test' })).rejects.toThrow(
    'takes the approver role there',
  );
});

test('a token follows its owner on each source, up to its own role', async () => {
  const source = await withDeadRows();
  const app = await setUp({ orders: source, payments: source });
  const person = await app.someone({ sourceRoles: { payments: 'approver' } });
  const [whole, lesser] = [
    await createToken(person, { name: 'a' }),
    await createToken(person, { name: 'b', role: 'viewer' }),
  ];
  await expect(createToken(person, { name: 'c', role: 'admin' })).rejects.toThrow(
    "more than its owner's role",
  );
  const start = async ({ secret }, source) =>
    startOperation(
      { ...app.system, actor: await identifyToken(app.system, secret) },
      { source, kind: 'replay' },
    );
  await start(whole, 'payments');
  await expect(start(whole, 'orders')).rejects.toThrow('takes the operator role');
  await expect(start(lesser, 'payments')).rejects.toThrow('takes the operator role');
  await changeUser(app.admin, { id: person.actor.id, sourceRoles: {} });
  await expect(start(whole, 'payments')).rejects.toThrow('takes the operator role');
});

test('a further role that names nothing or would change nothing is refused, and one follows a rename', async () => {
  const source = await withDeadRows();
  const app = await setUp({ orders: source });
  await expect(app.someone({ sourceRoles: { order: 'admin' } })).rejects.toThrow('no source named order');
  await expect(app.someone({ role: 'approver', sourceRoles: { orders: 'viewer' } })).rejects.toThrow(
    'would change nothing',
  );
  const { actor } = await app.someone({ sourceRoles: { orders: 'admin' } });
  const { system } = await app.restart({ sales: { ...source, renamedFrom: 'orders' } });
  expect((await actorFor(system, actor.id)).sourceRoles).toEqual({ sales: 'admin' });
});

test('`approval.breakGlass` lets a lesser role break glass on that source alone, for as long as it is set', async () => {
  const payments = await withDeadRows();
  const app = await setUp({
    orders: await withDeadRows(),
    payments: { ...payments, approval: { breakGlass: 'approver' } },
  });
  const [usual, allowed] = [await app.request('orders'), await app.request('payments')];
  const tryAs = (person, { id }) => breakGlass(person, { id, reason: 'an outage' });
  await expect(tryAs(app.approver, usual)).rejects.toThrow('This takes the admin role; yours is approver.');
  await expect(tryAs(app.operator, allowed)).rejects.toThrow(
    'This takes the approver role; yours is operator.',
  );
  expect((await getOperation(app.approver, usual)).decisions.breakGlass).toContain('admin');
  expect((await getOperation(app.approver, allowed)).decisions.breakGlass).toBeNull();

  await tryAs(app.approver, allowed);
  await awaitOperation(app, allowed, 'completed');
  await expect(reviewBrokenGlass(app.approver, { id: allowed.id })).rejects.toThrow('no part in it');
  await expect(listUsers(app.approver, {})).rejects.toThrow('takes the admin role');
  expect(await app.whyNot(allowed, await app.replica({ payments }))).toContain(
    'no longer has the admin role',
  );
});
