import { retentionEndpoints } from '@/contract/api/retention';
import { ConsoleError } from '@/contract/errors';
import { defineAction } from '@/core/action';
import { recordAudit } from '@/core/audit/record-audit';
import { inTransaction, requireSource } from '@/core/context';
import { checkRequest } from '@/core/operations/check-request';
import { mostRowsFor, requireRetention, retentionName, storeApproval } from '@/core/policies/approval';
import { ticksAfter } from '@/core/policies/schedule';
import { policyHashesOf } from '@/core/sources/binding';
import { describeRetention } from './describe-retention';
import { readForecast } from './forecast';
import { policyRequests } from './policy-requests';
import { policySentences } from './policy-sentences';

export const approvePolicy = defineAction(
  retentionEndpoints.approvePolicy,
  async (outer, { name, hash, reason }) => {
    const source = requireSource(outer, name);
    const retention = requireRetention(source);
    if (!policyHashesOf(outer, source.settings).includes(hash))
      throw new ConsoleError('conflict', 'The policy has changed since you read it. Read it again.');
    for (const request of policyRequests(retention)) await checkRequest(outer, source, request);
    const { items, warnings } = await readForecast(outer, source);
    const mostRows = retention.mostRows ?? mostRowsFor(Math.max(...items.map(({ rows }) => rows.value ?? 0)));

    const incarnation = await source.outbox.incarnation();

    await inTransaction(outer, async (context) => {
      const [dueAt = null] = ticksAfter(retention, context.now());
      await storeApproval(context, source, { name: retentionName, hash, incarnation, mostRows, dueAt });
      await recordAudit(context, {
        action: 'policy.approved',
        source: name,
        reason,
        detail: { policy: policySentences(retention, source.settings), mostRows, warnings },
      });
    });
    return describeRetention(outer, source);
  },
);
