import type { ReactNode } from 'react';
import { useApi } from '@/components/api/hooks';
import { useIsFullAdmin } from '@/components/api/session';
import { Link } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { second } from '@/contract/duration';

/** Shown to admins on every screen while some replica has refused its files, and so runs an older config. */
export function ConfigBanner(): ReactNode {
  const query = useApi('getConfigState', {}, { enabled: useIsFullAdmin(), refetchInterval: 15 * second });
  const refusing = query.data?.replicas.filter(({ lastReload }) => lastReload?.problem) ?? [];
  if (refusing.length === 0) return null;
  return (
    <div className="mb-4">
      <Notice
        tone="warn"
        role="status"
        title="The new config was refused."
        action={
          <Link href="/settings" className="link">
            See why in Settings
          </Link>
        }
      >
        <p>The earlier one keeps running on {refusing.map(({ name }) => name).join(', ')}.</p>
      </Notice>
    </div>
  );
}
