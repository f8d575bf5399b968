import { describe, expect, test } from 'vitest';
import { inTransaction } from '@/core/context';
import { addUser } from '@/core/access/add-user';
import { createContexts } from '@/test/support/context';
import { ordersMapping } from '@/test/support/orders';
import { checkSecret } from './check-secret';
import { listAudit } from './list-audit';
import { recordAudit, recordAuditAlone } from './record-audit';
import { recordConfigChanges } from './record-config-changes';
import { verifyAudit } from './verify-audit';

async function withEntries(count) {
  const contexts = await createContexts({});
  await Promise.all(
    Array.from({ length: count }, (_, n) =>
      recordAuditAlone(contexts.operator, { action: 'thing.done', reason: `reason ${n} \ud800 é` }),
    ),
  );
  return contexts;
}

test('concurrent writers make one unbroken chain', async () => {
  const { admin } = await withEntries(30);
  expect(await verifyAudit(admin, {})).toMatchObject({ entries: 30, broken: null });
});

test.each(["update audit_entries set actor = 'x'", 'delete from audit_entries', 'truncate audit_entries'])(
  'the database refuses: %s',
  async (statement) => {
    const { storeSql } = await withEntries(1);
    await expect(storeSql.unsafe(statement)).rejects.toThrow('append-only');
  },
);

describe('verify names the first broken entry', () => {
  test.each([
    ['altered', "update audit_entries set reason = 'other' where sequence in (3, 5)", 3],
    ['removed', 'delete from audit_entries where sequence = 2', 2],
    [
      'reordered',
      'update audit_entries set sequence = -sequence where sequence in (3, 4); update audit_entries set sequence = 7 + sequence where sequence < 0',
      3,
    ],
    ['cut off', 'delete from audit_entries where sequence > 4', 5],
    [
      'cut off, with the head put back',
      'delete from audit_entries where sequence > 4; update audit_head set sequence = 4, link = (select mac from audit_entries where sequence = 4)',
      5,
    ],
  ])('%s', async (_, tampering, sequence) => {
    const { admin, storeSql } = await withEntries(6);
    await storeSql.unsafe(`alter table audit_entries disable trigger append_only; ${tampering}`);
    expect((await verifyAudit(admin, {})).broken?.sequence).toBe(sequence);
    await recordAuditAlone(admin, { action: 'thing.done' });
    expect((await verifyAudit(admin, {})).broken?.sequence).toBe(sequence);
  });
});

test('an entry is undone with its transaction', async () => {
  const { admin } = await withEntries(1);
  const failing = inTransaction(admin, async (context) => {
    await recordAudit(context, { action: 'thing.done' });
    throw new Error('no');
  });
  await expect(failing).rejects.toThrow('no');
  expect(await verifyAudit(admin, {})).toMatchObject({ entries: 1, broken: null });
});

test('a process with another secret is stopped', async () => {
  const { system } = await createContexts({});
  await checkSecret(system);
  await expect(checkSecret({ ...system, secret: 'another one' })).rejects.toThrow('another secret');
});

test('the list filters and pages, and has refusals', async () => {
  const { viewer } = await withEntries(5);
  await expect(addUser(viewer, { email: 'new@example.com', role: 'admin' })).rejects.toThrow('admin role');

  const first = await listAudit(viewer, { action: 'thing', actor: 'OPERATOR', limit: 3 });
  const second = await listAudit(viewer, { action: 'thing', limit: 3, cursor: first.nextCursor });
  expect([...first.items, ...second.items].map((entry) => entry.sequence)).toEqual([5, 4, 3, 2, 1]);
  expect(second.nextCursor).toBeNull();
  expect((await listAudit(viewer, { action: 'request.refused' })).items).toMatchObject([
    { actor: 'viewer@example.com', detail: { endpoint: 'POST /users', code: 'forbidden' } },
  ]);
});

test('the list finds an operation by the start of its id, and can leave subjects out', async () => {
  const { system, viewer } = await createContexts({});
  const [one, other] = ['3f2b8c1e-7a4d-4e6b-9c05-1d2e3f4a5b6c', '3f2b8c1f-0000-4000-8000-000000000000'];
  for (const action of ['operation.approved', 'batch.applied', 'notice.sent'] as const)
    await recordAuditAlone(system, { action, operation: one });
  await recordAuditAlone(system, { action: 'operation.created', operation: other });
  const actions = async (filter) => (await listAudit(viewer, filter)).items.map(({ action }) => action);

  for (const operation of [one, '3f2b8c1e', '3F2B8C1E-7A'])
    expect(await actions({ operation })).toEqual(['notice.sent', 'batch.applied', 'operation.approved']);
  expect(await actions({ operation: '3f2b', except: 'batch,notice' })).toEqual([
    'operation.created',
    'operation.approved',
  ]);
});

test('a verification is recorded, and still answers if the store refuses the entry', async () => {
  const { admin, storeSql } = await withEntries(2);
  const { head, recorded } = await verifyAudit(admin, {});
  expect(recorded).toBe(true);
  expect((await listAudit(admin, { action: 'audit.verified' })).items).toMatchObject([
    { actor: 'admin@example.com', detail: { intact: true, entries: 2, head } },
  ]);

  await storeSql`delete from audit_head`;
  expect(await verifyAudit(admin, {})).toMatchObject({ broken: { sequence: 4 }, recorded: false });
});

test('a config change is recorded once, by the names of its settings', async () => {
  const orders = { ...ordersMapping, url: 'postgres://app:first-password@127.0.0.1:1/shop' };
  const { system, replica, storeSql } = await createContexts({ orders, old: orders });
  await recordConfigChanges(system);
  const restarted = await replica({
    orders: { ...orders, url: orders.url.replace('first', 'second'), writable: false },
  });
  await recordConfigChanges(restarted);
  await recordConfigChanges(restarted);

  const { items } = await listAudit(system, {});
  expect(
    items.map(({ action, source, detail }) => [action, source, detail.settings?.sort()]).reverse(),
  ).toEqual([
    ['config.sourceAdded', 'orders', undefined],
    ['config.sourceAdded', 'old', undefined],
    ['config.changed', 'orders', ['url', 'writable']],
    ['config.sourceRemoved', 'old', undefined],
  ]);
  expect(
    JSON.stringify([await storeSql`table audit_entries`, await storeSql`table setting_hashes`]),
  ).not.toContain('-password');
});
