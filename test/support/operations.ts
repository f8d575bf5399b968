import { expect } from 'vitest';
import { approveOperation } from '@/core/operations/decisions/approve-operation';
import { submitOperation } from '@/core/operations/decisions/submit-operation';
import { getOperation } from '@/core/operations/get-operation';
import { getReceipt } from '@/core/operations/receipt/get-receipt';
import { runOperations } from '@/core/operations/runner/run-operations';
import { startOperation } from '@/core/operations/start-operation';
import { approvePolicy } from '@/core/retention/approve-policy';
import { listRetention } from '@/core/retention/list-retention';
import { createContexts } from './context';
import { createOrders } from './orders';

const withRunner = new WeakSet();

/** Starts the runner on what `createContexts` returned, unless it runs already. */
export function ensureRunner(contexts) {
  if (!withRunner.has(contexts.system)) contexts.run(runOperations);
  withRunner.add(contexts.system);
}

/** Waits until `holds` is true of an operation, or it has one of these statuses, and returns it. */
export async function awaitOperation({ viewer }, { id }, holds) {
  const isThere = typeof holds === 'function' ? holds : ({ status }) => [holds].flat().includes(status);
  let operation;
  await expect
    .poll(async () => {
      operation = await getOperation(viewer, { id });
      return (
        isThere(operation) ||
        `${operation.status}: ${operation.statusReason} ${JSON.stringify(operation.counts)}`
      );
    })
    .toBe(true);
  return operation;
}

/** The operator's dry run of `{ source, kind, select, archive }`, once it is over. */
export async function dryRun(contexts, request) {
  ensureRunner(contexts);
  const started = await startOperation(contexts.operator, { source: 'orders', kind: 'replay', ...request });
  return awaitOperation(contexts, started, ({ status }) => status !== 'previewing');
}

/** Submits a dry run, by default with no limit on its pace and no canary, and approves it if it needs that. */
export async function approve(contexts, { id, source }, submission) {
  const input = { id, reason: 'a test', confirm: source, rowsPerSecond: null, canary: 0, ...submission };
  const submitted = await submitOperation(contexts.operator, input);
  return submitted.status === 'awaitingApproval' ? approveOperation(contexts.approver, { id }) : submitted;
}

/** Dry run, approval and run. Returns the operation once it has completed, failed or paused. */
export async function runOperation(contexts, request, submission) {
  const approved = await approve(contexts, await dryRun(contexts, request), submission);
  return awaitOperation(contexts, approved, ['completed', 'failed', 'paused']);
}

/** The core attached to a new, empty outbox as the source `orders`. */
export async function attachOrders(overrides, settings) {
  const orders = await createOrders(overrides);
  return { ...(await createContexts({ orders: orders.source }, settings)), orders };
}

/** The first ids that were skipped for each reason. */
export async function skipsOf({ viewer }, { id }) {
  const { outcomes } = await getReceipt(viewer, { id });
  const { details } = outcomes.find(({ outcome }) => outcome === 'skipped');
  return Object.fromEntries(details.map(({ label, exampleIds }) => [label, exampleIds]));
}

export async function textOf({ chunks }) {
  let text = '';
  for await (const chunk of chunks) text += chunk;
  return text;
}

/** Approves the policy of the first source. */
export async function approveRetention({ approver }) {
  const [{ source, policy }] = (await listRetention(approver, {})).items;
  return approvePolicy(approver, { name: source, hash: policy.hash });
}
