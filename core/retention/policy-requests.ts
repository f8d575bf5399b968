import { agesOf, type RetentionSettings } from '@/contract/config/retention';
import { describeDuration } from '@/contract/duration';
import type { State } from '@/contract/states';
import type { OperationRequest } from '@/core/operations/insert-operation';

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
