import { retentionEndpoints } from '@/contract/api/retention';
import { ConsoleError } from '@/contract/errors';
import { defineAction } from '@/core/action';
import { recordAudit } from '@/core/audit/record-audit';
import { inTransaction } from '@/core/context';
import { checkRequest } from '@/core/operations/check-request';
import {
  mostRowsFor,
  requireOwnPolicy,
  requireRetention,
  retentionName,
  storeApproval,
} from '@/core/policies/approval';
import { ticksAfter } from '@/core/policies/schedule';
import { policyHashesOf } from '@/core/sources/binding';
import { describeRetention } from './describe-retention';
import { readForecast } from './forecast';
import { policyRequests } from './policy-requests';
import { policySentences } from './policy-sentences';
import { requireSourceOrGroup } from '@/core/sources/groups';
import { askAnyMember } from '@/core/operations/group/ask-any-member';
import { readDatabases } from '@/core/policies/databases';

export const approvePolicy = defineAction(
  retentionEndpoints.approvePolicy,
  async (outer, { name, hash, reason }) => {
    const source = requireSourceOrGroup(outer, name);
    const retention = requireRetention(source);
    requireOwnPolicy(source);
    if (!policyHashesOf(outer, source.settings).includes(hash))
      throw new ConsoleError('conflict', 'The policy has changed since you read it. Read it again.');
    for (const request of policyRequests(retention))
      await askAnyMember(source, (member) => checkRequest(outer, member, request));
    const { items, warnings } = await readForecast(outer, source);
    const mostRows = retention.mostRows ?? mostRowsFor(Math.max(...items.map(({ rows }) => rows.value ?? 0)));

    const databases = await readDatabases(source);

    await inTransaction(outer, async (context) => {
      const [dueAt = null] = ticksAfter(retention, context.now());
      await storeApproval(context, source, { name: retentionName, hash, ...databases, mostRows, dueAt });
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
