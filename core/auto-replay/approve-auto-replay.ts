import { autoReplayEndpoints } from '@/contract/api/auto-replay';
import { ConsoleError } from '@/contract/errors';
import { defineAction } from '@/core/action';
import { recordAudit } from '@/core/audit/record-audit';
import { inTransaction } from '@/core/context';
import { checkRequest } from '@/core/operations/check-request';
import { storeApproval } from '@/core/policies/approval';
import { describeRules } from './describe-rules';
import { requestOf, requireRule, ruleSentences, whyUnsafe } from './rules';
import { requireSourceOrGroup } from '@/core/sources/groups';
import { askAnyMember } from '@/core/operations/group/ask-any-member';
import { readDatabases } from '@/core/policies/databases';
import { isGroup } from '@/core/sources/source';
import { passRulesToMembers } from './group-rules';

export const approveAutoReplay = defineAction(
  autoReplayEndpoints.approveAutoReplay,
  async (outer, { name, hash, reason }) => {
    const source = requireSourceOrGroup(outer, name);
    const rule = requireRule(outer, source, hash);
    const unsafe = whyUnsafe(source.settings);
    if (unsafe) throw new ConsoleError('not-supported', unsafe);
    await askAnyMember(source, (member) => checkRequest(outer, member, requestOf(source.settings, rule)));
    const databases = await readDatabases(source);
    await inTransaction(outer, async (context) => {
      await storeApproval(context, source, {
        name: rule.name,
        hash,
        ...databases,
        mostRows: rule.mostRows,
        dueAt: context.now(),
      });
      if (isGroup(source)) await passRulesToMembers(context, source);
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
