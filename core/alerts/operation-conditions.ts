import { and, eq, isNotNull, isNull, or } from 'drizzle-orm';
import type { NoticeKind } from '@/contract/api/alerts';
import { operationVerb } from '@/contract/kinds';
import { stateLabels } from '@/contract/states';
import { countOf } from '@/contract/wording';
import type { Context } from '@/core/context';
import { operationColumns, type StoredOperation } from '@/core/operations/stored-operation';
import type { Condition } from '@/db/schema/alerts';
import { operations } from '@/db/schema/operations';
import type { ActiveCondition } from './rule-conditions';

function conditionsOf({
  id,
  source,
  kind,
  state,
  selected,
  status,
  requestedBy,
  reason,
  pausedItself,
  brokenGlass,
  review,
}: StoredOperation): ActiveCondition[] {
  const what = `${operationVerb(kind, state)} of ${countOf(selected, `${stateLabels[state]} row`)}`;
  const activeCondition = (
    kind: NoticeKind,
    severity: Condition['severity'],
    title: string,
    message: string,
  ): ActiveCondition => ({
    key: `${kind} ${id}`,
    condition: {
      kind,
      source,
      rule: null,
      severity,
      title: `${source}: ${title}`,
      message,
      path: `/operations/${id}`,
    },
    forMs: 0,
  });
  return [
    status === 'awaitingApproval' &&
      activeCondition(
        'request',
        'warning',
        'a request waits for approval',
        `${what}, requested by ${requestedBy}: ${reason}`,
      ),
    // The reason for the pause is not sent, because it can quote a row's error.
    status === 'paused' &&
      pausedItself &&
      activeCondition('pause', 'critical', 'a run has paused itself', `${what}. Its page says why.`),
    brokenGlass &&
      !review &&
      activeCondition(
        'glass',
        'critical',
        'an emergency override needs a review',
        `${what}, run without approval by ${brokenGlass.by}: ${brokenGlass.reason}`,
      ),
  ].filter((active) => !!active);
}

/** The operations that wait for a person. */
export async function readOperationConditions({ store }: Context): Promise<ActiveCondition[]> {
  const { status, brokenGlass, review } = operations;
  const waiting = or(
    eq(status, 'awaitingApproval'),
    eq(status, 'paused'),
    and(isNotNull(brokenGlass), isNull(review)),
  );
  return (await store.select(operationColumns).from(operations).where(waiting)).flatMap(conditionsOf);
}
