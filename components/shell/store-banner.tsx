import type { ReactNode } from 'react';
import { useApi } from '@/components/api/hooks';
import { Link } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { storeFailureEffects } from '@/contract/api/store';
import { second } from '@/contract/duration';

/** Shown on every screen while the console cannot write to its own store. */
export function StoreBanner(): ReactNode {
  const problem = useApi('getStoreStatus', {}, { refetchInterval: 5 * second }).data?.problem;
  if (!problem) return null;
  return (
    <div className="mb-4">
      <Notice
        tone="bad"
        role="alert"
        title={problem.message}
        action={
          <Link href="/runbook#store-unavailable" className="link">
            Open the runbook
          </Link>
        }
      >
        {storeFailureEffects}
      </Notice>
    </div>
  );
}
