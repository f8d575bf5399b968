import type { RetentionSettings } from '@/contract/config/retention';
import { describeDuration } from '@/contract/duration';
import type { State } from '@/contract/states';
import type { OperationRequest } from '@/core/operations/insert-operation';

/** Each state that the policy purges, with the age at which it does. */
export function agesOf({
  keep,
  keepDiscarded,
  keepDead,
}: RetentionSettings): { state: State; age: number }[] {
  const ages = [
    ['sent', keep],
    ['discarded', keepDiscarded],
    ['dead', keepDead],
  ] as const;
  return ages.flatMap(([state, age]) => (age === undefined ? [] : [{ state, age }]));
}

/** What each run asks for. Undelivered rows are archived whatever the policy says. */
export function policyRequests(retention: RetentionSettings): (OperationRequest & { state: State })[] {
  return agesOf(retention).map(({ state, age }) => ({
    kind: 'purge',
    state,
    selection: {
      state,
      olderThan: describeDuration(age),
      keepUnconsumed: (state === 'sent' && retention.keepUnconsumed) || undefined,
    },
    archive: retention.archive || state !== 'sent',
  }));
}
