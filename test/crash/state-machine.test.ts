import fc from 'fast-check';
import { expect, test } from 'vitest';
import { hour } from '@/contract/duration';
import { isConsoleError } from '@/contract/errors';
import { listAudit } from '@/core/audit/list-audit';
import { verifyAudit } from '@/core/audit/verify-audit';
import { approveOperation } from '@/core/operations/decisions/approve-operation';
import { breakGlass } from '@/core/operations/decisions/break-glass';
import { cancelOperation } from '@/core/operations/decisions/cancel-operation';
import { pauseOperation } from '@/core/operations/decisions/pause-operation';
import { rejectOperation } from '@/core/operations/decisions/reject-operation';
import { resumeOperation } from '@/core/operations/decisions/resume-operation';
import { reviewBrokenGlass } from '@/core/operations/decisions/review-broken-glass';
import { submitOperation } from '@/core/operations/decisions/submit-operation';
import { newProgress } from '@/core/operations/runner/progress';
import { takeStep } from '@/core/operations/runner/take-step';
import { startOperation } from '@/core/operations/start-operation';
import { loadOperation } from '@/core/operations/stored-operation';
import { attachOrders } from '@/test/support/operations';
import { afterDecision, afterExpiry, afterTurn, newModel, rowCount } from './support/model';

const settings = { seed: Number(process.env.PROPERTY_SEED ?? 1), numRuns: 30 };

/** Each decision's action, and the entry that it leaves in the audit log. */
const decisions = {
  // Ten rows a second make batches of two.
  submit: [
    (person, input) => submitOperation(person, { ...input, rowsPerSecond: 10 }),
    'operation.submitted',
  ],
  approve: [approveOperation, 'operation.approved'],
  reject: [rejectOperation, 'operation.rejected'],
  breakGlass: [breakGlass, 'glass.broken'],
  review: [reviewBrokenGlass, 'glass.reviewed'],
  pause: [pauseOperation, 'operation.paused'],
  resume: [resumeOperation, 'operation.resumed'],
  cancel: [cancelOperation, 'operation.cancelled'],
};
const people = ['requester', 'viewer', 'operator', 'approver', 'admin'];
const anyDecision = fc.record({
  decision: fc.constantFrom(...Object.keys(decisions)),
  by: fc.constantFrom(...people),
});
const anyEvent = fc.oneof(
  { weight: 12, arbitrary: anyDecision },
  { weight: 4, arbitrary: fc.constantFrom('turn', 'turn after a restart') },
  { weight: 1, arbitrary: fc.constant('expiry') },
);
const approval = [
  'turn',
  { decision: 'submit', by: 'requester' },
  { decision: 'approve', by: 'approver' },
  { decision: 'approve', by: 'admin' },
];
const usualLife = [...approval, 'turn', 'turn', { decision: 'pause', by: 'operator' }, 'turn'];
usualLife.push({ decision: 'resume', by: 'operator' }, 'turn', 'turn', 'turn');

/** Random events alone would seldom get past two approvals, so they are scattered over an operation's usual life. */
const anyLife = fc
  .tuple(...usualLife.map(() => fc.array(anyEvent, { maxLength: 3 })))
  .map((gaps) => gaps.flatMap((events, index) => [...events, usualLife[index]]));

async function attach() {
  const app = await attachOrders({ approval: { approvers: 2 } });
  // The requester has the highest role, so that only being the requester holds them back.
  const contexts = { ...app, requester: await app.person('admin', 'requester@example.com') };

  async function begin() {
    await app.orders.sql`truncate outbox`;
    await app.orders.add(rowCount, { status: "'dead'" });
    const { id } = await startOperation(contexts.requester, { source: 'orders', kind: 'replay' });
    const load = () => loadOperation(app.system, id);
    let progress = newProgress();
    return {
      id,
      load,
      async turn(afresh) {
        if (afresh) progress = newProgress();
        await takeStep(app.system, await load(), progress);
      },
      /** Whether it was accepted. Any error but a refusal fails the test. */
      decide: ({ decision, by }) =>
        decisions[decision][0](contexts[by], { id, reason: 'a test' }).then(
          () => true,
          (error) => (isConsoleError(error) ? false : Promise.reject(error)),
        ),
    };
  }

  /** The decisions that the audit log has, oldest first. */
  async function audited({ id }) {
    const { items } = await listAudit(app.viewer, { operation: id, limit: 200 });
    return items.reverse().flatMap(({ action, actor }) => {
      const decision = Object.keys(decisions).find((name) => decisions[name][1] === action);
      return decision ? [{ decision, by: actor.split('@')[0] }] : [];
    });
  }

  async function expectLike(operation, { status, applied }) {
    const stored = await operation.load();
    expect([stored.status, stored.applied]).toEqual([status, applied]);
    expect((await app.orders.statuses()).pending ?? 0).toBe(applied);
    if (stored.startedAt && stored.finishedAt) expect(stored.applied + stored.skipped).toBe(stored.selected);
  }
  return { ...app, begin, audited, expectLike };
}

test('any order of decisions, turns and expiry goes as the model says', { timeout: 300_000 }, async () => {
  const app = await attach();
  const reached = new Set();

  const property = fc.asyncProperty(anyLife, async (events) => {
    const operation = await app.begin();
    const accepted = [];
    let model = newModel();
    for (const event of events) {
      if (event === 'expiry') {
        app.advance(5 * hour);
        model = afterExpiry(model);
      }
      if (typeof event === 'string') {
        await operation.turn(event === 'turn after a restart');
        model = afterTurn(model);
      } else {
        const next = afterDecision(model, event);
        expect(await operation.decide(event), JSON.stringify({ event, model })).toBe(next !== undefined);
        if (next) accepted.push(event);
        model = next ?? model;
      }
      await app.expectLike(operation, model);
      reached.add(model.status);
    }
    expect(await app.audited(operation)).toEqual(accepted);
  });

  const rejection = [...approval.slice(0, 3), { decision: 'reject', by: 'admin' }, ...usualLife];
  await fc.assert(property, { ...settings, numRuns: settings.numRuns + 1, examples: [[rejection]] });
  expect([...reached]).toEqual(
    expect.arrayContaining(['paused', 'completed', 'rejected', 'expired', 'cancelled']),
  );
  expect((await verifyAudit(app.admin, {})).broken).toBeNull();
});

test('decisions taken at once have the effect of some order of them', { timeout: 300_000 }, async () => {
  const app = await attach();
  const doubleClicks = fc
    .array(anyDecision, { minLength: 2, maxLength: 5 })
    .map((clicks) => [...clicks, ...clicks]);

  const property = fc.asyncProperty(fc.integer({ min: 1, max: 4 }), doubleClicks, async (stage, clicks) => {
    const operation = await app.begin();
    await operation.turn();
    const earlier = approval.slice(1, stage);
    for (const event of earlier) await operation.decide(event);

    const answers = await Promise.all(clicks.map(operation.decide));

    const order = await app.audited(operation);
    const texts = (events) => events.map(({ decision, by }) => `${decision} ${by}`).sort();
    expect(texts(order)).toEqual(texts([...earlier, ...clicks.filter((_, index) => answers[index])]));
    let model = afterTurn(newModel());
    for (const event of order)
      expect((model = afterDecision(model, event)), JSON.stringify(order)).toBeDefined();
    await app.expectLike(operation, model);
  });

  await fc.assert(property, settings);
  expect((await verifyAudit(app.admin, {})).broken).toBeNull();
});
