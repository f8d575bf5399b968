'use client';

import { useQueryClient } from '@tanstack/react-query';
import { Trash2, UserX } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import { useApi } from '@/components/api/hooks';
import { useRoleRefusal } from '@/components/api/session';
import { HistoryChart } from '@/components/health/history-chart';
import { Card } from '@/components/ui/card';
import { DialogButton } from '@/components/ui/dialog-button';
import { Page } from '@/components/ui/page';
import { Empty, Loaded } from '@/components/ui/states';
import type { Retention } from '@/contract/api/retention';
import { Archives } from './archives';
import { DepartedCard } from './departed-card';
import { EraseDialog } from './erase-dialog';
import { Holds } from './holds';
import { PastRuns } from './past-runs';
import { PolicyCard } from './policy-card';
import { PurgeDialog } from './purge-dialog';

/** What a purge changes is read again whenever another one has ended. */
function useFreshAfterRuns(runs: Retention['runs']): void {
  const queries = useQueryClient();
  const lastEnd = runs
    .flatMap(({ finishedAt, counts }) => (finishedAt && counts.applied > 0 ? [finishedAt] : []))
    .sort()
    .at(-1);
  const seen = useRef(lastEnd);
  useEffect(() => {
    if (seen.current === lastEnd) return;
    seen.current = lastEnd;
    for (const name of ['getForecast', 'listArchives', 'getHoldMatches'])
      void queries.invalidateQueries({ queryKey: [name] });
  }, [queries, lastEnd]);
}

function Parts(retention: Retention): ReactNode {
  const { source, policy, runs, holds } = retention;
  useFreshAfterRuns(runs);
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
      <PastRuns {...retention} />
      <Holds source={source} holds={holds} />
      <Archives source={source} />
    </>
  );
}

export function SourceRetentionScreen({ name }: { name: string }): ReactNode {
  const roleRefusal = useRoleRefusal('operator', name);
  const actions = (
    <>
      <DialogButton icon={Trash2} label="Purge by hand…" unavailable={roleRefusal}>
        {(close) => <PurgeDialog source={name} onClose={close} />}
      </DialogButton>
      <DialogButton icon={UserX} label="Erase a person…" unavailable={roleRefusal}>
        {(close) => <EraseDialog source={name} onClose={close} />}
      </DialogButton>
    </>
  );
  return (
    <Page parent={{ href: '/retention', label: 'Retention' }} title={name} actions={actions}>
      <Loaded query={useApi('listRetention', {}, { refetchInterval: 5000 })}>
        {({ items, departed }) => {
          const left = departed?.find(({ source }) => source === name);
          if (left) return <DepartedCard {...left} />;
          const retention = items.find(({ source }) => source === name);
          return retention ? <Parts {...retention} /> : <Empty title={`There is no source named ${name}`} />;
        }}
      </Loaded>
    </Page>
  );
}
