'use client';

import type { ReactNode } from 'react';
import { useApi } from '@/components/api/hooks';
import { AttentionList } from '@/components/operations/attention-list';
import { SetupNotice } from '@/components/setup/setup-notice';
import { Card } from '@/components/ui/card';
import { Page } from '@/components/ui/page';
import { Empty, Loaded } from '@/components/ui/states';
import { type Health, verdictLevels } from '@/contract/health';
import { levels } from './levels';
import { SourceRow } from './source-row';
import { refreshMs } from './use-health';

/** `1 critical, 2 healthy`. */
function tally(items: Health[]): string {
  return verdictLevels
    .flatMap((level) => {
      const count = items.filter(({ verdict }) => verdict.level === level).length;
      return count > 0 ? [`${count} ${levels[level].label.toLowerCase()}`] : [];
    })
    .join(', ');
}

export function Overview(): ReactNode {
  const sources = useApi('listSources', {}, { refetchInterval: refreshMs });
  return (
    <Page title="Overview">
      <SetupNotice />
      <AttentionList />
      <Card
        title="Sources"
        description={sources.data && tally(sources.data.items)}
        actions={<span className="text-xs text-muted max-md:hidden">Lines show the last 30 minutes</span>}
        flush
      >
        <Loaded query={sources}>
          {({ items }) =>
            items.length === 0 ? (
              <Empty title="There are no sources to show">
                Add one under <code>sources</code> in the config. <code>outbox-console init</code> finds the
                outboxes in a database, and writes their settings.
              </Empty>
            ) : (
              <ul className="divide-y">
                {items.map((health) => (
                  <SourceRow key={health.name} health={health} />
                ))}
              </ul>
            )
          }
        </Loaded>
      </Card>
    </Page>
  );
}
