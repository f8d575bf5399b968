import { parseAsStringLiteral, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { operationTitle } from '@/components/operations/wording';
import { Card } from '@/components/ui/card';
import { Link } from '@/components/ui/link';
import { Loaded, Loading } from '@/components/ui/states';
import { Segmented } from '@/components/ui/tabs';
import { Time } from '@/components/ui/time';
import { type Health, historyRanges } from '@/contract/health';
import type { OperationSummary } from '@/contract/operation';
import { formatSeconds } from '@/contract/quantities';
import type { ChartName } from './charts';
import { Chart } from './history-chart';
import { useHistory } from './use-history';

const rangeParameter = parseAsStringLiteral(historyRanges).withDefault('15m');
const rangeOptions = historyRanges.map((range) => ({ value: range, label: range }));
const mostListed = 5;

function MarkedOperations({ operations }: { operations: OperationSummary[] }): ReactNode {
  return (
    <ul aria-label="Operations marked on the charts" className="flex flex-wrap gap-x-5 gap-y-1">
      {operations.slice(0, mostListed).map((operation) => (
        <li key={operation.id} className="flex items-center gap-1.5">
          <span aria-hidden className="size-1.5 bg-info" />
          <Link href={`/operations/${operation.id}`} className="link">
            {operationTitle(operation)}
          </Link>
          <Time value={operation.startedAt ?? operation.createdAt} />
        </li>
      ))}
      {operations.length > mostListed && <li>and earlier ones</li>}
    </ul>
  );
}

export function HistoryCard({ health: { name, wal } }: { health: Health }): ReactNode {
  const [range, setRange] = useQueryState('range', rangeParameter);
  const { history, operations } = useHistory(name, range);
  const shown: ChartName[] = [wal ? 'slotLag' : 'backlog', 'age', 'dead', 'flow', 'latency', 'size'];
  return (
    <Card
      title="History"
      actions={<Segmented label="Range" options={rangeOptions} value={range} onChange={setRange} />}
    >
      <Loaded query={history} loading={<Loading rows={12} />}>
        {(data) => (
          <>
            <div className="grid gap-x-6 gap-y-4 md:grid-cols-2 xl:grid-cols-3">
              {shown.map((chart) => (
                <Chart key={chart} chart={chart} history={data} operations={operations} />
              ))}
            </div>
            <div className="mt-3 flex flex-wrap justify-between gap-x-6 gap-y-1 text-xs/6 text-muted">
              <p>
                A point is {formatSeconds(data.stepSeconds)}: the peak of a count or an age, the mean of a
                rate or a latency.
                {data.hasLowerBounds && ' Some counts are lower bounds.'}
              </p>
              {operations.length > 0 && <MarkedOperations operations={operations} />}
            </div>
          </>
        )}
      </Loaded>
    </Card>
  );
}
