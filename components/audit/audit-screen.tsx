'use client';

import { keepPreviousData } from '@tanstack/react-query';
import { ScrollText, ShieldCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { downloadUrl } from '@/components/api/client';
import { useApi, useApiMutation } from '@/components/api/hooks';
import { useIsFullAdmin } from '@/components/api/session';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { DownloadButton } from '@/components/ui/download';
import { ErrorNotice, Notice } from '@/components/ui/notice';
import { Page } from '@/components/ui/page';
import { Pager } from '@/components/ui/pager';
import { Empty, Loaded, NoMatch } from '@/components/ui/states';
import { UnavailableButton } from '@/components/ui/unavailable';
import type { AuditFilter } from '@/contract/api/audit';
import { minute } from '@/contract/duration';
import { AuditEntries } from './audit-entries';
import { AuditFilterBar, useAuditParameters } from './audit-filter';
import { Verification } from './verification';

const whoCanVerify =
  'Only an admin of all sources can verify the chain. Ask one, or run `outbox-console audit verify` on the server. Each check is recorded here as `audit.verified`, with its result.';

/** On the screen, To includes its minute. The API's `to` is the first instant that is left out. */
function endOfMinute(time: string): string {
  const end = new Date((Math.floor(Date.parse(time) / minute) + 1) * minute);
  return Number.isNaN(end.getTime()) ? time : end.toISOString();
}

export function AuditScreen(): ReactNode {
  const [{ cursor, entry, unfolded, ...parts }, setParameters] = useAuditParameters();
  const filter: AuditFilter = Object.fromEntries(Object.entries(parts).filter(([, value]) => value !== null));
  if (filter.to) filter.to = endOfMinute(filter.to);
  // One run writes hundreds of these, which would hide the decisions. A download still has them.
  const except = unfolded || filter.action ? undefined : 'batch,notice';
  const entries = useApi(
    'listAudit',
    { ...filter, except, cursor: cursor ?? undefined },
    // The list is not refreshed while an entry is open.
    { placeholderData: keepPreviousData, refetchInterval: cursor === null && entry === null && 5000 },
  );
  const verify = useApiMutation('verifyAudit');

  const verifyLabel = (
    <span>
      Verify<span className="max-md:sr-only"> the chain</span>
    </span>
  );
  const actions = (
    <>
      <DownloadButton href={downloadUrl('exportAudit', { ...filter, format: 'csv' })}>CSV</DownloadButton>
      <DownloadButton href={downloadUrl('exportAudit', { ...filter, format: 'ndjson' })}>
        NDJSON
      </DownloadButton>
      {useIsFullAdmin() ? (
        <Button icon={ShieldCheck} busy={verify.isPending} onClick={() => verify.mutate({})}>
          {verifyLabel}
        </Button>
      ) : (
        <UnavailableButton icon={ShieldCheck} obstacle={{ reason: whoCanVerify }}>
          {verifyLabel}
        </UnavailableButton>
      )}
    </>
  );
  const nothing =
    cursor || Object.keys(filter).length > 0 ? (
      <NoMatch what="entries" onClear={() => setParameters(null)} />
    ) : (
      <Empty icon={ScrollText} title="No entries yet" />
    );

  return (
    <Page title="Audit" actions={actions}>
      <ErrorNotice error={verify.error} />
      {verify.data && <Verification {...verify.data} />}
      {verify.data?.recorded === false && (
        <Notice tone="warn">The store refused to record this check. The console’s log has the cause.</Notice>
      )}
      <AuditFilterBar />
      <Card flush>
        <Loaded query={entries}>
          {({ items, nextCursor }) => (
            <>
              {items.length > 0 ? <AuditEntries entries={items} /> : nothing}
              <Pager
                cursor={cursor}
                nextCursor={nextCursor}
                onChange={(cursor) => setParameters({ cursor, entry: null })}
              />
            </>
          )}
        </Loaded>
      </Card>
    </Page>
  );
}
