import { expect, test } from 'vitest';
import { day } from '@/contract/duration';
import { verifyAudit } from '@/core/audit/verify-audit';
import { downloadReceipt } from '@/core/operations/receipt/download-receipt';
import { getReceipt } from '@/core/operations/receipt/get-receipt';
import { approve, attachOrders, awaitOperation, dryRun, runOperation } from '@/test/support/operations';
import { dead } from '@/test/support/orders';
import { pruneOperations } from './prune-operations';

test.each([
  [undefined, 3],
  ['30d', 0],
])(
  'with pruneAfter %s, %i frozen rows stay, and the totals, the undo and the audit log always do',
  async (pruneAfter, left) => {
    const contexts = await attachOrders({ pruneAfter, approval: { expiry: '90d' } });
    const { orders, system, viewer, storeSql } = contexts;
    await orders.add(3, dead);
    const previewed = await dryRun(contexts, { kind: 'discard' });
    await orders.sql`update outbox set attempt_count = 6 where id = 3`;
    const { id } = await awaitOperation(contexts, await approve(contexts, previewed), 'completed');
    await expect.poll(() => storeSql`select from operations where needs_runner`).toHaveLength(0);
    const { outcomes } = await getReceipt(viewer, { id });
    async function rowsAfter(days) {
      contexts.advance(days * day);
      await pruneOperations(system, new AbortController().signal);
      return (await storeSql`select from operation_rows where operation_number = 1`).length;
    }

    expect(await rowsAfter(29)).toBe(3);
    const undo = await dryRun(contexts, { kind: 'restore', select: { operation: id, ids: ['1'] } });
    expect(await rowsAfter(2)).toBe(3);
    await awaitOperation(contexts, await approve(contexts, undo), 'completed');
    expect(await rowsAfter(0)).toBe(left);

    expect((await getReceipt(viewer, { id })).outcomes).toEqual(outcomes);
    if (left === 0) await expect(downloadReceipt(viewer, { id })).rejects.toThrow('pruneAfter');
    await runOperation(contexts, { kind: 'restore', select: { operation: id } });
    expect(await orders.statuses()).toEqual({ dead: 3 });
    expect((await verifyAudit(contexts.admin, {})).broken).toBeNull();
  },
);
