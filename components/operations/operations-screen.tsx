'use client';

import { ListChecks } from 'lucide-react';
import { parseAsString, parseAsStringLiteral, useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import { useApi } from '@/components/api/hooks';
import { useSourceNames } from '@/components/api/source-names';
import { Card } from '@/components/ui/card';
import { FilterSelect } from '@/components/ui/filter-select';
import { capitalize } from '@/components/ui/format';
import { Page } from '@/components/ui/page';
import { Pager } from '@/components/ui/pager';
import { Empty, Loaded, NoMatch } from '@/components/ui/states';
import { Segmented } from '@/components/ui/tabs';
import { operationKinds } from '@/contract/kinds';
import { operationStatus } from '@/contract/operation';
import { OperationsTable } from './operations-table';
import { statusLooks } from './status-badge';

const views = [
  { value: 'all', label: 'All' },
  { value: 'open', label: 'Open' },
  { value: 'attention', label: 'Needs attention' },
] as const;

const parameters = {
  view: parseAsStringLiteral(views.map(({ value }) => value)).withDefault('all'),
  source: parseAsString,
  kind: parseAsStringLiteral(operationKinds),
  status: parseAsStringLiteral(operationStatus.options),
  cursor: parseAsString,
};

export function OperationsScreen(): ReactNode {
  const [{ view, source, kind, status, cursor }, setParameters] = useQueryStates(parameters, {
    history: 'push',
  });
  const filterBy: typeof setParameters = (change) => setParameters({ ...change, cursor: null });
  const sources = useSourceNames();
  const operations = useApi(
    'listOperations',
    {
      view,
      source: source ?? undefined,
      kind: kind ?? undefined,
      status: status ?? undefined,
      cursor: cursor ?? undefined,
    },
    { refetchInterval: 3000 },
  );
  const nothing =
    view !== 'all' || source || kind || status || cursor ? (
      <NoMatch what="operations" onClear={() => setParameters(null)} />
    ) : (
      <Empty icon={ListChecks} title="No operations yet">
        Each replay, discard and purge is listed here, from its dry run to its receipt. Start one from a
        source’s messages.
      </Empty>
    );

  return (
    <Page title="Operations">
      <div className="flex flex-wrap items-center gap-2">
        <div className="mr-auto max-md:basis-full">
          <Segmented label="View" options={views} value={view} onChange={(view) => filterBy({ view })} />
        </div>
        <FilterSelect
          label="Source"
          all="All sources"
          options={sources}
          value={source}
          onChange={(source) => filterBy({ source })}
        />
        <FilterSelect
          label="Kind"
          all="All kinds"
          options={operationKinds}
          labelOf={capitalize}
          value={kind}
          onChange={(kind) => filterBy({ kind })}
        />
        <FilterSelect
          label="Status"
          all="Any status"
          options={operationStatus.options}
          labelOf={(status) => statusLooks[status].label}
          value={status}
          onChange={(status) => filterBy({ status })}
        />
      </div>
      <Card flush>
        <Loaded query={operations}>
          {({ items, nextCursor }) => (
            <>
              {items.length > 0 ? <OperationsTable label="Operations" operations={items} /> : nothing}
              <Pager
                cursor={cursor}
                nextCursor={nextCursor}
                onChange={(cursor) => setParameters({ cursor })}
              />
            </>
          )}
        </Loaded>
      </Card>
    </Page>
  );
}
