import type { ReactNode } from 'react';
import { useApi } from '@/components/api/hooks';
import { Notice } from '@/components/ui/notice';
import { Loaded } from '@/components/ui/states';
import { Time } from '@/components/ui/time';
import { minute } from '@/contract/duration';
import { countOf } from '@/contract/wording';

/** What has changed in the source since the dry run. */
export function Drift({ id }: { id: string }): ReactNode {
  // A decision either leaves the drift as it is, or ends it, and then asking for it is an error.
  const meta = { outlastsMutations: true };
  const drift = useApi('getDrift', { id }, { staleTime: minute, refetchInterval: minute, meta });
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
          {changed > 0 && `What has changed is skipped, which leaves ${countOf(unchanged, 'row')}. `}
          {newlyMatching > 0 &&
            `${countOf(newlyMatching, 'more row matches', 'more rows match')} now, and will be left alone. `}
          Checked <Time value={at} />.
        </Notice>
      )}
    </Loaded>
  );
}
