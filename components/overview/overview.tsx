'use client';

import type { ReactNode } from 'react';
import { useApi } from '@/components/api/hooks';
import { isTrouble, tally } from '@/components/health/levels';
import { refreshMs } from '@/components/health/use-health';
import { AttentionList } from '@/components/operations/attention-list';
import { SetupNotice } from '@/components/setup/setup-notice';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Page } from '@/components/ui/page';
import { Empty, Loaded, NoMatch } from '@/components/ui/states';
import type { Health } from '@/contract/health';
import { countOf } from '@/contract/wording';
import { FilterBar } from './filter-bar';
import { mostUnfolded, SourceList } from './source-list';
import { labelsOf, type SourceFilter, useSourceFilter } from './use-source-filter';

function Sources({ sources, filter }: { sources: Health[]; filter: SourceFilter }): ReactNode {
  if (sources.length === 0)
    return (
      <Empty title="There are no sources to show">
        Add one under <code>sources</code> in the config. <code>outbox-console init</code> finds the outboxes
        in a database, and writes their settings.
      </Empty>
    );
  const shown = sources.filter(filter.matches);
  const hidden = sources.filter(
    (health) => isTrouble(health.verdict.level) && !filter.matches(health),
  ).length;
  const hasFilter =
    filter.isSet || sources.length > mostUnfolded || sources.some((health) => labelsOf(health).length > 0);
  return (
    <>
      {hasFilter && <FilterBar filter={filter} sources={sources} />}
      {shown.length > 0 ? (
        <SourceList sources={shown} />
      ) : (
        <NoMatch what="sources" onClear={() => filter.set(null)} />
      )}
      {shown.length > 0 && hidden > 0 && (
        <div className="flex items-center justify-between gap-3 border-t px-4 py-1.5 text-muted">
          <p>The filter hides {countOf(hidden, 'source')} in trouble.</p>
          <Button size="sm" variant="ghost" onClick={() => filter.set(null)}>
            Clear the filter
          </Button>
        </div>
      )}
    </>
  );
}

export function Overview(): ReactNode {
  const sources = useApi('listSources', {}, { refetchInterval: refreshMs });
  const filter = useSourceFilter();
  const shown = sources.data?.items.filter(filter.matches) ?? [];
  return (
    <Page title="Overview">
      <SetupNotice />
      <AttentionList />
      <Card
        title="Sources"
        description={tally((level) => shown.filter(({ verdict }) => verdict.level === level).length)}
        actions={
          shown.length <= mostUnfolded && (
            <span className="text-xs text-muted max-md:hidden">Lines show the last 30 minutes</span>
          )
        }
        flush
      >
        <Loaded query={sources}>{({ items }) => <Sources sources={items} filter={filter} />}</Loaded>
      </Card>
    </Page>
  );
}
