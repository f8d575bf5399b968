import { type ReactNode, useMemo } from 'react';
import { Chart } from '@/components/health/history-chart';
import { Card } from '@/components/ui/card';
import { CauseTemplate } from '@/components/ui/cause-template';
import { FigureValue, Stat, Stats } from '@/components/ui/figure';
import { formatCount, formatSeconds } from '@/components/ui/format';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import { Time } from '@/components/ui/time';
import type { SourceAccount as Account, Span } from '@/contract/api/post-mortem';
import type { Figure } from '@/contract/figure';
import type { OperationSummary } from '@/contract/operation';

function Peak({ label, peak: { at, ...figure } }: { label: string; peak: Figure }): ReactNode {
  return (
    <Stat label={label} note={figure.value && at ? <Time value={at} exact /> : figure.reason}>
      <FigureValue figure={figure} />
    </Stat>
  );
}

function Duration({ label, span }: { label: string; span: Span }): ReactNode {
  return (
    <Stat label={label} note={span.note}>
      <FigureValue figure={span} format={formatSeconds} />
    </Stat>
  );
}

function Causes({ source, causes }: Account): ReactNode {
  const head = (
    <>
      <Th>Cause</Th>
      <Th numeric>Selected</Th>
      <Th numeric>Dead now</Th>
    </>
  );
  return (
    <Table label={`Causes in ${source}`} head={head} className="border-t">
      {causes.map(({ template, selected, deadNow }) => (
        <Tr key={template}>
          <Td className="w-full font-mono text-xs/5 wrap-anywhere">
            <CauseTemplate template={template} />
          </Td>
          <Td numeric>{formatCount(selected)}</Td>
          <Td numeric>{deadNow === null ? 'unknown' : formatCount(deadNow)}</Td>
        </Tr>
      ))}
    </Table>
  );
}

export function SourceAccount({
  account,
  operations,
}: {
  account: Account;
  operations: OperationSummary[];
}): ReactNode {
  const { source, history, peaks, times, causes } = account;
  const own = useMemo(
    () => operations.filter((one) => one.source === source || one.source.startsWith(`${source}.`)),
    [operations, source],
  );
  return (
    <Card title={source} flush>
      <div className="flex flex-col gap-4 p-4">
        <Stats className="grid-cols-2 lg:grid-cols-5">
          <Peak label="Peak backlog" peak={peaks.backlog} />
          <Peak label="Peak of dead rows" peak={peaks.dead} />
          <Duration label="Time to detect" span={times.detect} />
          <Duration label="Time to approve" span={times.approve} />
          <Duration label="Time to drain" span={times.drain} />
        </Stats>
        <div className="grid grid-cols-1 gap-4 lg:grid-cols-2">
          <Chart chart="backlog" history={history} operations={own} />
          <Chart chart="dead" history={history} operations={own} />
        </div>
      </div>
      {causes.length > 0 && <Causes {...account} />}
    </Card>
  );
}
