import { and, eq, gt, isNotNull, isNull, or } from 'drizzle-orm';
import type { NoticeKind } from '@/contract/api/alerts';
import { operationVerb } from '@/contract/kinds';
import type { OperationResult } from '@/contract/operation';
import { stateLabels } from '@/contract/states';
import { countOf } from '@/contract/wording';
import type { Context } from '@/core/context';
import { resultOf } from '@/core/operations/result';
import { briefColumns, type BriefOperation, didNotWork } from '@/core/operations/stored-operation';
import type { Condition } from '@/db/schema/alerts';
import { operations } from '@/db/schema/operations';
import type { ActiveCondition } from './rule-conditions';

const outcomeWords: Partial<Record<OperationResult, string>> = {
  failed: 'has failed',
  partial: 'has only partly succeeded',
  empty: 'has changed nothing',
};

function countsInWords({ applied, undelivered, rolledBack, unknown }: BriefOperation): string {
  const others = [
    undelivered > 0 && `${undelivered} of them not delivered`,
    rolledBack > 0 && `${rolledBack} rolled back`,
    unknown > 0 && `${unknown} unknown`,
  ];
  return [`${countOf(applied, 'row')} changed`, ...others].filter(Boolean).join(', ');
}

export type Waiting = ActiveCondition & { request?: BriefOperation };

function conditionsOf(operation: BriefOperation): Waiting[] {
  const {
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
  } = operation;
  const result = resultOf(operation);
  // One that failed before it could start has no result.
  const howItEnded = outcomeWords[result ?? 'failed'];
  const what = `${operationVerb(kind, state)} of ${countOf(selected, `${stateLabels[state]} row`)}`;
  const activeCondition = (
    kind: NoticeKind,
    severity: Condition['severity'],
    title: string,
    message: string,
  ): Waiting => ({
    key: `${kind} ${id}`,
    condition: {
      kind,
      source,
      rule: null,
      severity,
      title: `${source}: ${title}`,
      message,
      path: `/operations/${id}`,
      ...(result && { result }),
    },
    forMs: 0,
    ...(kind === 'request' && { request: operation }),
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
      activeCondition(
        'pause',
        'critical',
        'a run has paused itself',
        `${what}, requested by ${requestedBy}.${result === 'failed' ? ' Its canary has failed.' : ''} Its page says why.`,
      ),
    operation.unacknowledged &&
      status !== 'rejected' &&
      howItEnded &&
      activeCondition(
        'result',
        'warning',
        `a ${kind} ${howItEnded}`,
        `${what}, requested by ${requestedBy}: ${countsInWords(operation)}. Its page says more.`,
      ),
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
export async function readOperationConditions({ store }: Context): Promise<Waiting[]> {
  const { status, brokenGlass, review } = operations;
  const waiting = or(
    eq(status, 'awaitingApproval'),
    eq(status, 'paused'),
    // A policy's failed run raises a finding instead.
    and(didNotWork, or(isNull(operations.policyHash), gt(operations.rolledBack, 0))),
    and(isNotNull(brokenGlass), isNull(review)),
  );
  return (
    await store
      .select(briefColumns)
      .from(operations)
      .where(and(waiting, isNull(operations.parentId)))
  ).flatMap(conditionsOf);
}
