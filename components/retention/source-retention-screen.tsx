'use client';

import { Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { useApi } from '@/components/api/hooks';
import { useRoleRefusal } from '@/components/api/session';
import { HistoryChart } from '@/components/health/history-chart';
import { OperationsTable } from '@/components/operations/operations-table';
import { LinkButton } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { DialogButton } from '@/components/ui/dialog-button';
import { Page } from '@/components/ui/page';
import { Empty, Loaded } from '@/components/ui/states';
import type { Retention } from '@/contract/api/retention';
import { Archives } from './archives';
import { Holds } from './holds';
import { PolicyCard } from './policy-card';
import { PurgeDialog } from './purge-dialog';

function Parts({ source, policy, runs, holds }: Retention): ReactNode {
  const allPurges = (
    <LinkButton size="sm" href={`/operations?${new URLSearchParams({ source, kind: 'purge' })}`}>
      All purges
    </LinkButton>
  );
  return (
    <>
      <div className="grid grid-cols-1 gap-4 xl:grid-cols-2">
        <PolicyCard source={source} policy={policy} />
        <Card title="Last 30 days">
          <HistoryChart source={source} range="30d" chart="size" />
          <p className="mt-2 text-xs text-muted">
            Vertical marks are operations. A purge makes room for new rows. It seldom gives disk space back by
            itself.
          </p>
        </Card>
      </div>
      {runs.length > 0 ? (
        <Card title="Past runs" actions={allPurges} flush>
          <OperationsTable label="Past runs" operations={runs} />
        </Card>
      ) : (
        <Card title="Past runs" description="Nothing has been purged yet." />
      )}
      <Holds source={source} holds={holds} />
      <Archives source={source} />
    </>
  );
}

export function SourceRetentionScreen({ name }: { name: string }): ReactNode {
  const purge = (
    <DialogButton icon={Trash2} label="Purge by hand…" unavailable={useRoleRefusal('operator')}>
      {(close) => <PurgeDialog source={name} onClose={close} />}
    </DialogButton>
  );
  return (
    <Page parent={{ href: '/retention', label: 'Retention' }} title={name} actions={purge}>
      <Loaded query={useApi('listRetention', {}, { refetchInterval: 5000 })}>
        {({ items }) => {
          const retention = items.find(({ source }) => source === name);
          return retention ? <Parts {...retention} /> : <Empty title={`There is no source named ${name}`} />;
        }}
      </Loaded>
    </Page>
  );
}
