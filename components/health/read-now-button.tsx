import { RefreshCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { useApiMutation } from '@/components/api/hooks';
import { useRoleRefusal } from '@/components/api/session';
import { Button } from '@/components/ui/button';
import { ErrorNotice } from '@/components/ui/notice';
import type { Health } from '@/contract/health';

/** Busy until a reading that began after the request has been stored. */
export function ReadNowButton({ health: { name, sampledAt, stale } }: { health: Health }): ReactNode {
  const request = useApiMutation('readNow');
  const refusal = useRoleRefusal('operator', name);
  const waiting = !!request.data && !stale && (sampledAt ?? '') < request.data.requestedAt;
  return (
    <>
      <ErrorNotice error={request.error} />
      <Button
        icon={RefreshCw}
        busy={request.isPending || waiting}
        disabled={refusal !== null}
        title={
          refusal ??
          "Reads every figure once, whatever the sampler's budget. It is recorded in the audit log."
        }
        onClick={() => request.mutate({ name })}
      >
        Read now
      </Button>
    </>
  );
}
