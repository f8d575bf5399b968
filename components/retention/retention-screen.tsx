'use client';

import type { ReactNode } from 'react';
import { useApi } from '@/components/api/hooks';
import { Card } from '@/components/ui/card';
import { Link } from '@/components/ui/link';
import { Page } from '@/components/ui/page';
import { Empty, Loaded } from '@/components/ui/states';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import { Time } from '@/components/ui/time';
import type { Retention } from '@/contract/api/retention';
import { countOf } from '@/contract/wording';
import { DepartedCard } from './departed-card';
import { PolicyBadge } from './policy-badge';

function SourceRow({ source, policy, lastPurge, holds }: Retention): ReactNode {
  const nextRun = policy?.approval && policy.nextRuns[0];
  const words = policy?.sentences[0] ?? 'Nothing is deleted unless someone purges by hand.';
  return (
    <Tr>
      <Td>
        <Link
          href={`/retention/${encodeURIComponent(source)}`}
          className="link font-medium md:whitespace-nowrap"
        >
          {source}
        </Link>
        <p className="text-xs text-muted md:hidden">{words}</p>
      </Td>
      <Td>
        <PolicyBadge policy={policy} />
      </Td>
      <Td wide className={policy ? 'w-full' : 'w-full text-muted'}>
        {words}
      </Td>
      <Td wide>{nextRun && <Time value={nextRun} />}</Td>
      <Td wide className="whitespace-nowrap">
        {lastPurge && (
          <>
            {countOf(lastPurge.rows, 'row')}, <Time value={lastPurge.at} />
          </>
        )}
      </Td>
      <Td wide numeric>
        {holds.length}
      </Td>
    </Tr>
  );
}

export function RetentionScreen(): ReactNode {
  const query = useApi('listRetention', {}, { refetchInterval: 10_000 });
  const head = (
    <>
      <Th>Source</Th>
      <Th>Status</Th>
      <Th wide>Policy</Th>
      <Th wide>Next run</Th>
      <Th wide>Last purge</Th>
      <Th wide numeric>
        Holds
      </Th>
    </>
  );
  return (
    <Page
      title="Retention"
      description="Open a source to approve its policy, purge by hand, place a hold or get rows back."
    >
      <Card flush>
        <Loaded query={query}>
          {({ items }) =>
            items.length === 0 ? (
              <Empty title="No sources" />
            ) : (
              <Table label="Policies" head={head}>
                {items.map((retention) => (
                  <SourceRow key={retention.source} {...retention} />
                ))}
              </Table>
            )
          }
        </Loaded>
      </Card>
      {query.data?.departed?.map((departed) => (
        <DepartedCard key={departed.source} {...departed} />
      ))}
    </Page>
  );
}
