import { autoReplayEndpoints } from '@/contract/api/auto-replay';
import { ConsoleError } from '@/contract/errors';
import { defineAction } from '@/core/action';
import { recordAudit } from '@/core/audit/record-audit';
import { inTransaction, requireSource } from '@/core/context';
import { endOperation } from '@/core/operations/end-operation';
import { lockOperation } from '@/core/operations/stored-operation';
import { unendedStatuses } from '@/core/operations/transitions';
import { findApproval, lockPolicies, ofPolicy } from '@/core/policies/approval';
import { policies } from '@/db/schema/retention';
import { describeRules } from './describe-rules';
import { requireRule } from './rules';

export const withdrawAutoReplay = defineAction(
  autoReplayEndpoints.withdrawAutoReplay,
  async (outer, { name, hash, reason }) => {
    const source = requireSource(outer, name);
    const rule = requireRule(outer, source, hash);
    await inTransaction(outer, async (context) => {
      await lockPolicies(context, source);
      const policy = await findApproval(context, source, rule.name);
      if (!policy) throw new ConsoleError('wrong-status', 'This rule is not approved.');
      for (const { id } of policy.run) {
        const operation = await lockOperation(context, id);
        if (unendedStatuses.includes(operation.status))
          await endOperation(context, operation, 'cancel', "The rule's approval was withdrawn.");
      }
      await context.store.delete(policies).where(ofPolicy(policy));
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
