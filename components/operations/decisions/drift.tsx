import type { ReactNode } from 'react';
import type { Output } from '@/components/api/client';
import { type ApiQuery, useApi } from '@/components/api/hooks';
import { Notice } from '@/components/ui/notice';
import { Loaded } from '@/components/ui/states';
import { Time } from '@/components/ui/time';
import { minute } from '@/contract/duration';
import { countOf } from '@/contract/wording';

export function useDrift(id: string): ApiQuery<Output<'getDrift'>> {
  // Not fetched again after a decision: the drift is either unchanged, or can no longer be asked for.
  const meta = { outlastsMutations: true };
  return useApi('getDrift', { id }, { staleTime: 0, refetchInterval: minute, meta });
}

/** What has changed in the source since the dry run. */
export function Drift({ drift }: { drift: ReturnType<typeof useDrift> }): ReactNode {
  const loading = (
    <div role="status" aria-label="Loading">
      <Notice tone="neutral" title="Comparing with the dry run">
        Reading the selected rows again…
      </Notice>
    </div>
  );
  return (
    <Loaded query={drift} loading={loading} what="The comparison with the dry run">
      {({ at, unchanged, changed, newlyMatching }) => (
        <Notice
          tone={changed > 0 ? 'warn' : 'good'}
          title={
            changed > 0
              ? `${countOf(changed, 'row has', 'rows have')} changed since the dry run`
              : 'No selected row has changed'
          }
        >
          {changed > 0 &&
            `What has changed is skipped, which leaves ${unchanged > 0 ? countOf(unchanged, 'row') : 'nothing to do'}. `}
          {newlyMatching > 0 &&
            `${countOf(newlyMatching, 'more row matches', 'more rows match')} now, and will be left alone. `}
          Checked <Time value={at} />.
        </Notice>
      )}
    </Loaded>
  );
}
