import { autoReplayEndpoints } from '@/contract/api/auto-replay';
import { ConsoleError } from '@/contract/errors';
import { defineAction } from '@/core/action';
import { recordAudit } from '@/core/audit/record-audit';
import { inTransaction } from '@/core/context';
import { endOperation } from '@/core/operations/end-operation';
import { lockOperation } from '@/core/operations/stored-operation';
import { unendedStatuses } from '@/core/operations/transitions';
import { lockPolicies, requireOwnPolicy } from '@/core/policies/approval';
import { policies } from '@/db/schema/retention';
import { describeRules } from './describe-rules';
import { requireRule } from './rules';
import { requireSourceOrGroup } from '@/core/sources/groups';
import { and, eq, inArray } from 'drizzle-orm';
import { membersOf } from '@/core/sources/source';
import { findRuleApproval } from './group-rules';

export const withdrawAutoReplay = defineAction(
  autoReplayEndpoints.withdrawAutoReplay,
  async (outer, { name, hash, reason }) => {
    const source = requireSourceOrGroup(outer, name);
    requireOwnPolicy(source);
    const rule = requireRule(outer, source, hash);
    await inTransaction(outer, async (context) => {
      await lockPolicies(context, source);
      const policy = await findRuleApproval(context, source, rule.name);
      if (!policy) throw new ConsoleError('wrong-status', 'This rule is not approved.');
      for (const { id } of policy.run) {
        const operation = await lockOperation(context, id);
        if (unendedStatuses.includes(operation.status))
          await endOperation(context, operation, 'cancel', "The rule's approval was withdrawn.");
      }
      await context.store.delete(policies).where(
        and(
          inArray(
            policies.sourceId,
            [source, ...membersOf(source)].map(({ id }) => id),
          ),
          eq(policies.name, rule.name),
        ),
      );
      await recordAudit(context, {
        action: 'autoReplay.withdrawn',
        source: name,
        reason,
        detail: { q: rule.q },
      });
    });
    return describeRules(outer, source);
  },
);
