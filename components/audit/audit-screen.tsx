'use client';

import { keepPreviousData } from '@tanstack/react-query';
import { ScrollText, ShieldCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { downloadUrl } from '@/components/api/client';
import { useApi, useApiMutation } from '@/components/api/hooks';
import { useIsFullAdmin } from '@/components/api/session';
import { Button, DownloadButton } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { ErrorNotice } from '@/components/ui/notice';
import { Page } from '@/components/ui/page';
import { Pager } from '@/components/ui/pager';
import { Empty, Loaded, NoMatch } from '@/components/ui/states';
import type { AuditFilter } from '@/contract/api/audit';
import { AuditEntries } from './audit-entries';
import { AuditFilterBar, useAuditParameters } from './audit-filter';
import { Verification } from './verification';

export function AuditScreen(): ReactNode {
  const [{ cursor, entry, ...parts }, setParameters] = useAuditParameters();
  const filter: AuditFilter = Object.fromEntries(Object.entries(parts).filter(([, value]) => value !== null));
  const entries = useApi(
    'listAudit',
    { ...filter, cursor: cursor ?? undefined },
    // The list is not refreshed while an entry is open.
    { placeholderData: keepPreviousData, refetchInterval: cursor === null && entry === null && 5000 },
  );
  const verify = useApiMutation('verifyAudit');

  const actions = (
    <>
      <DownloadButton href={downloadUrl('exportAudit', { ...filter, format: 'csv' })}>CSV</DownloadButton>
      <DownloadButton href={downloadUrl('exportAudit', { ...filter, format: 'ndjson' })}>
        NDJSON
      </DownloadButton>
      {useIsFullAdmin() && (
        <Button icon={ShieldCheck} busy={verify.isPending} onClick={() => verify.mutate({})}>
          <span>
            Verify<span className="max-md:sr-only"> the chain</span>
          </span>
        </Button>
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
