import { expect, test } from 'vitest';
import { hour } from '@/contract/duration';
import { readOperationConditions } from '@/core/alerts/operation-conditions';
import { listAudit } from '@/core/audit/list-audit';
import { approveOperation } from '@/core/operations/decisions/approve-operation';
import { cancelOperation } from '@/core/operations/decisions/cancel-operation';
import { paceOperation } from '@/core/operations/decisions/pace-operation';
import { pauseOperation } from '@/core/operations/decisions/pause-operation';
import { rejectOperation } from '@/core/operations/decisions/reject-operation';
import { resumeOperation } from '@/core/operations/decisions/resume-operation';
import { submitOperation } from '@/core/operations/decisions/submit-operation';
import { getOperation } from '@/core/operations/get-operation';
import { listOperations } from '@/core/operations/list-operations';
import { downloadReceipt } from '@/core/operations/receipt/download-receipt';
import { getDrift } from '@/core/operations/receipt/get-drift';
import { getReceipt } from '@/core/operations/receipt/get-receipt';
import { runOperations } from '@/core/operations/runner/run-operations';
import { startOperation } from '@/core/operations/start-operation';
import { createContexts } from '@/test/support/context';
import { attachTenants, createTenants } from '@/test/support/groups';
import {
  approve,
  awaitOperation,
  dryRun,
  ensureRunner,
  runOperation,
  textOf,
} from '@/test/support/operations';
import { dead } from '@/test/support/orders';

const source = 'tenants';
const schemas = ['t_1', 't_2', 't_3'];
const selectedBy = ({ members }) =>
  Object.fromEntries(members.map(({ member, counts }) => [member, counts.selected]));
const submit = ({ operator }, { id }) => submitOperation(operator, { id, reason: 'a test' });

async function withDeadRows(counts, overrides) {
  const contexts = await attachTenants(schemas, overrides);
  const { tenants } = contexts;
  for (const [index, count] of counts.entries()) await tenants.add(schemas[index], count, dead);
  return {
    ...contexts,
    pending: () => Promise.all(schemas.map(async (schema) => (await tenants.statuses(schema)).pending ?? 0)),
    /** Gives every pending row this status. */
    relay: async (status, among = schemas) => {
      for (const schema of among)
        await tenants.sql`update ${tenants.sql(schema)}.outbox set status = ${status}, last_error = 'still down' where status = 'pending'`;
    },
  };
}

test('a replay on a group is one dry run, one request and one receipt, for the members that it had', async () => {
  const contexts = await withDeadRows([3, 0, 2]);
  const { tenants, system, viewer, approver } = contexts;
  const previewed = await dryRun(contexts, { source });
  const { id } = previewed;
  expect(previewed).toMatchObject({ status: 'previewed', source, counts: { selected: 5 } });
  expect(selectedBy(previewed)).toEqual({ t_1: 3, t_2: 0, t_3: 2 });
  expect(previewed.preview.byType).toEqual([{ label: 'OrderPaid', count: 5 }]);
  expect(previewed.preview.samples.map((sample) => sample.id)).toEqual([
    't_1:1',
    't_3:1',
    't_1:2',
    't_3:2',
    't_1:3',
  ]);

  await tenants.addTenant('t_4');
  await tenants.add('t_4', 4, dead);
  await tenants.add('t_2', 1, dead);
  await tenants.sql`delete from t_1.outbox where id = 3`;
  await system.registry.refresh();
  await submit(contexts, previewed);
  expect(await getDrift(viewer, { id })).toMatchObject({ unchanged: 4, changed: 1, newlyMatching: 1 });
  expect(await readOperationConditions(system)).toHaveLength(1);
  expect((await listOperations(approver, { view: 'attention' })).items).toMatchObject([{ id }]);
  await expect(approveOperation(approver, { id: previewed.members[0].id })).rejects.toThrow(
    'Decide on that one',
  );

  await approveOperation(approver, { id });
  expect(await awaitOperation(contexts, previewed, 'completed')).toMatchObject({
    counts: { selected: 5, applied: 4, skipped: 1 },
    result: 'waiting',
  });
  expect(await contexts.pending()).toEqual([2, 0, 2]);
  expect(await tenants.statuses('t_4')).toEqual({ dead: 4 });

  await contexts.relay('sent', ['t_1']);
  await contexts.relay('dead', ['t_3']);
  await awaitOperation(contexts, previewed, ({ result }) => result === 'partial');
  const receipt = await getReceipt(viewer, { id });
  expect(receipt.members).toMatchObject([
    {
      member: 't_1',
      result: 'succeeded',
      outcomes: [
        { outcome: 'delivered', count: 2 },
        { outcome: 'skipped', count: 1 },
      ],
    },
    { member: 't_3', result: 'failed', outcomes: [{ outcome: 'deadAgain', count: 2 }] },
  ]);
  expect(receipt.outcomes[1].details).toEqual([
    { label: 'still down', count: 2, exampleIds: ['t_3:1', 't_3:2'] },
  ]);
  const csv = await textOf(await downloadReceipt(viewer, { id }));
  expect(csv.trim().split('\n')).toHaveLength(6);
  expect(csv).toContain('t_3:2,deadAgain,still down,,t_3');
  expect(await textOf(await downloadReceipt(viewer, { id, format: 'markdown' }))).toContain(
    '| t\\_3 | Failed | Dead again (2) |',
  );

  expect((await listOperations(viewer, {})).items).toMatchObject([{ id, unacknowledged: true }]);
  expect((await listOperations(viewer, { source, message: 't_3:1' })).items).toMatchObject([{ id }]);
  expect((await listOperations(viewer, { source, message: 't_2:1' })).items).toEqual([]);
  expect((await listOperations(viewer, { source: 'tenants.t_3' })).items).toMatchObject([{ partOf: id }]);
  const approvals = (await listAudit(approver, { action: 'operation.approved' })).items;
  expect(approvals).toMatchObject([{ source, operation: id }]);

  await runOperation(contexts, { source, select: { ids: ['t_3:1', 't_3:2'] } });
  await awaitOperation(contexts, previewed, ({ unacknowledged }) => !unacknowledged);
});

test("a filter names a message by its group's id, as in the list", async () => {
  const contexts = await withDeadRows([2, 2, 0]);
  const selected = async (q) => selectedBy(await dryRun(contexts, { source, select: { q } }));
  expect(await selected('id:"t_2:1"')).toEqual({ t_1: 0, t_2: 1, t_3: 0 });
  expect(await selected('-id:"t_2:1"')).toEqual({ t_1: 2, t_2: 1, t_3: 0 });
});

test('one canary is spread over the members, and its failure stops them all', async () => {
  const contexts = await withDeadRows([30, 30, 1]);
  const operation = await approve(contexts, await dryRun(contexts, { source }), { canary: 7 });
  await awaitOperation(contexts, operation, ({ statusReason }) => /verdict on the canary/.test(statusReason));
  expect(await contexts.pending()).toEqual([3, 3, 1]);

  await contexts.relay('dead');
  expect(await awaitOperation(contexts, operation, 'paused')).toMatchObject({
    stop: 'canary',
    result: 'failed',
    statusReason: '7 of 7 canary rows died again. The most common cause: still down',
    counts: { applied: 7 },
  });
  expect(await contexts.pending()).toEqual([0, 0, 0]);

  await resumeOperation(contexts.operator, { id: operation.id });
  await awaitOperation(contexts, operation, 'completed');
  expect(await contexts.pending()).toEqual([27, 27, 0]);
});

test('the rest follows a canary that is delivered', async () => {
  const contexts = await withDeadRows([5, 5, 5]);
  const operation = await approve(contexts, await dryRun(contexts, { source }), { canary: 2 });
  await expect.poll(contexts.pending).toEqual([1, 1, 0]);
  await contexts.relay('sent');
  await awaitOperation(contexts, operation, 'completed');
  expect(await contexts.pending()).toEqual([4, 4, 5]);
});

test('the members share one pace, and a pause or a cancel reaches them all', async () => {
  const contexts = await withDeadRows([20, 20, 20]);
  const { operator, approver, viewer } = contexts;
  const operation = await approve(contexts, await dryRun(contexts, { source }), { rowsPerSecond: 0.001 });
  const { id } = operation;
  await awaitOperation(contexts, operation, ({ counts }) => counts.applied > 0);
  await pauseOperation(operator, { id });
  expect((await getOperation(viewer, { id })).members.map(({ status }) => status)).toEqual([
    'paused',
    'paused',
    'paused',
  ]);
  expect((await contexts.pending()).reduce((a, b) => a + b)).toBe(1);

  await paceOperation(approver, { id, rowsPerSecond: 5 });
  await resumeOperation(operator, { id });
  await awaitOperation(contexts, operation, ({ counts }) => counts.applied > 2);
  await cancelOperation(operator, { id });
  const { counts, notRun } = await awaitOperation(
    contexts,
    operation,
    ({ counts }) => counts.applied + counts.skipped === 60,
  );
  expect((await contexts.pending()).reduce((a, b) => a + b)).toBe(counts.applied);
  expect(notRun).toBe(60 - counts.applied);
  expect((await getReceipt(viewer, { id })).outcomes).toMatchObject([
    { outcome: 'waiting', count: counts.applied },
    { outcome: 'notRun', count: notRun },
  ]);
});

test('rows that die again stop the run, although no member has enough of them to judge by', async () => {
  const many = Array.from({ length: 30 }, (_, index) => `t_${index}`);
  const contexts = await attachTenants(many);
  const { tenants } = contexts;
  await tenants.sql`create function die() returns trigger language plpgsql as $$ begin new.status = 'dead'; return new; end $$`;
  for (const schema of many) {
    await tenants.add(schema, 4, dead);
    await tenants.sql.unsafe(
      `create trigger die before update on ${schema}.outbox for each row execute function die()`,
    );
  }
  const stopped = await runOperation(contexts, { source }, { rowsPerSecond: 10 });
  expect(stopped).toMatchObject({ status: 'paused', stop: 'deadAgain' });
  expect(stopped.counts.applied).toBeLessThan(120);
});

test.each([
  ['rejected', ({ approver }, { id }) => rejectOperation(approver, { id })],
  ['expired', ({ advance }) => advance(5 * hour)],
])('a request that is %s ends in every member, and keeps no rows', async (status, end) => {
  const contexts = await withDeadRows([2, 2, 2]);
  const request = await submit(contexts, await dryRun(contexts, { source }));
  await end(contexts, request);
  const ended = await awaitOperation(contexts, request, status);
  expect(ended.members.map((part) => part.status)).toEqual([status, status, status]);
  await expect.poll(() => contexts.storeSql`select from operation_rows`).toHaveLength(0);
  await expect.poll(() => contexts.storeSql`select from operations where needs_runner`).toHaveLength(0);
});

test("a change of the group's mapping voids its request", async () => {
  const contexts = await withDeadRows([2, 2, 2]);
  const stop = contexts.run(runOperations);
  const started = await startOperation(contexts.operator, { source, kind: 'replay' });
  await submit(contexts, await awaitOperation(contexts, started, 'previewed'));
  await stop();
  await contexts.storeSql`delete from replicas`;
  const changed = await contexts.restart({ tenants: { ...contexts.tenants.source, where: 'id > 1' } });
  ensureRunner(changed);
  expect((await awaitOperation(changed, started, 'expired')).statusReason).toContain('mapping has changed');
});

test('the members of a group have one allowance for replays without approval', async () => {
  const contexts = await withDeadRows([3, 3, 0], { approval: { waiveUpTo: 4 } });
  const statusOf = async (name) => (await submit(contexts, await dryRun(contexts, { source: name }))).status;
  expect(await statusOf('tenants.t_1')).toBe('running');
  expect(await statusOf('tenants.t_2')).toBe('awaitingApproval');
});

test("a role on one member sees that member's part, and cannot act on the group", async () => {
  const contexts = await withDeadRows([1, 1, 0]);
  const request = await submit(contexts, await dryRun(contexts, { source }));
  const limited = { ...contexts.approver, actor: { ...contexts.approver.actor, sources: ['tenants.t_2'] } };
  expect((await listOperations(limited, {})).items).toMatchObject([
    { source: 'tenants.t_2', partOf: request.id },
  ]);
  await expect(approveOperation(limited, { id: request.id })).rejects.toMatchObject({ code: 'not-found' });
  await expect(cancelOperation(limited, { id: request.members[1].id })).rejects.toMatchObject({
    code: 'wrong-status',
  });
  await expect(startOperation(limited, { source, kind: 'replay' })).rejects.toMatchObject({
    code: 'not-found',
  });
});

test.each([
  [{ select: { ids: ['1'] } }, 'each id starts with a member of the group, as in t_1:42'],
  [{ select: { ids: ['t_9:1'] } }, 'each id starts with a member'],
  [{ select: { q: 'nope:1' } }, 'nope'],
  [{ kind: 'purge' }, 'needs `olderThan`'],
])('%j is refused', async (request, message) => {
  const { operator } = await attachTenants(['t_1']);
  await expect(startOperation(operator, { source, kind: 'replay', ...request })).rejects.toThrow(message);
});

test('a group with no members refuses a dry run, and says why', async () => {
  const { operator } = await createContexts({ tenants: (await createTenants([])).source });
  await expect(startOperation(operator, { source, kind: 'replay' })).rejects.toThrow('No schema matches t_*');
});
