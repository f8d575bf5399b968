import { and, eq, isNotNull, isNull, or } from 'drizzle-orm';
import type { NoticeKind } from '@/contract/api/alerts';
import { operationVerb } from '@/contract/kinds';
import { stateLabels } from '@/contract/states';
import { countOf } from '@/contract/wording';
import type { Context } from '@/core/context';
import type { StoredOperation } from '@/core/operations/stored-operation';
import type { Condition } from '@/db/schema/alerts';
import { operations } from '@/db/schema/operations';
import type { Held } from './rule-conditions';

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
}: StoredOperation): Held[] {
  const what = `${operationVerb(kind, state)} of ${countOf(selected, `${stateLabels[state]} row`)}`;
  const hold = (kind: NoticeKind, severity: Condition['severity'], title: string, message: string): Held => ({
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
      hold(
        'request',
        'warning',
        'a request waits for approval',
        `${what}, requested by ${requestedBy}: ${reason}`,
      ),
    // Why it paused can quote a row's error, so that stays on the page.
    status === 'paused' &&
      pausedItself &&
      hold('pause', 'critical', 'a run has paused itself', `${what}. Its page says why.`),
    brokenGlass &&
      !review &&
      hold(
        'glass',
        'critical',
        'broken glass needs a review',
        `${what}, run without approval by ${brokenGlass.by}: ${brokenGlass.reason}`,
      ),
  ].filter((held) => !!held);
}

/** The operations that wait for a person. */
export async function readOperationConditions({ store }: Context): Promise<Held[]> {
  const { status, brokenGlass, review } = operations;
  const waiting = or(
    eq(status, 'awaitingApproval'),
    eq(status, 'paused'),
    and(isNotNull(brokenGlass), isNull(review)),
  );
  return (await store.select().from(operations).where(waiting)).flatMap(conditionsOf);
}
