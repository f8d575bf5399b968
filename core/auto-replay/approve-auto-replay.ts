import { autoReplayEndpoints } from '@/contract/api/auto-replay';
import { ConsoleError } from '@/contract/errors';
import { defineAction } from '@/core/action';
import { recordAudit } from '@/core/audit/record-audit';
import { inTransaction, requireSource } from '@/core/context';
import { checkRequest } from '@/core/operations/check-request';
import { storeApproval } from '@/core/policies/approval';
import { describeRules } from './describe-rules';
import { requestOf, requireRule, ruleSentences, whyUnsafe } from './rules';

export const approveAutoReplay = defineAction(
  autoReplayEndpoints.approveAutoReplay,
  async (outer, { name, hash, reason }) => {
    const source = requireSource(outer, name);
    const rule = requireRule(outer, source, hash);
    const unsafe = whyUnsafe(source.settings);
    if (unsafe) throw new ConsoleError('not-supported', unsafe);
    await checkRequest(outer, source, requestOf(source.settings, rule));
    const incarnation = await source.outbox.incarnation();
    await inTransaction(outer, async (context) => {
      await storeApproval(context, source, {
        name: rule.name,
        hash,
        incarnation,
        mostRows: rule.mostRows,
        dueAt: context.now(),
      });
      await recordAudit(context, {
        action: 'autoReplay.approved',
        source: name,
        reason,
        detail: { rule: ruleSentences(source.settings, rule) },
      });
    });
    return describeRules(outer, source);
  },
);
