'use client';

import type { ReactNode } from 'react';
import { useApi } from '@/components/api/hooks';
import { ArchiveProgress } from '@/components/retention/archive-progress';
import { Card } from '@/components/ui/card';
import { Link } from '@/components/ui/link';
import { Page } from '@/components/ui/page';
import { Loaded, Loading } from '@/components/ui/states';
import { sourcePath } from '@/contract/health';
import type { Operation, OperationStatus } from '@/contract/operation';
import { ColumnChoices } from './column-choices';
import { Approval } from './decisions/approval';
import { BrokenGlass } from './decisions/broken-glass';
import { DecisionButton } from './decisions/decision-button';
import { Submit } from './decisions/submit';
import { History } from './history';
import { Partitions } from './partitions';
import { FirstDiff, Misfits } from './preview/content-change';
import { PreviewDetails } from './preview/details';
import { PreviewSummary } from './preview/summary';
import { ResultNotice } from './result-notice';
import { Progress } from './run/progress';
import { ReceiptCard } from './run/receipt';
import { Undo } from './run/undo';
import { ResultBadge, StatusBadge } from './status-badge';
import { StatusNotice } from './status-notice';
import { operationTitle } from './wording';
import { describeDryRun, PartNotice, Parts } from './parts';

const pollMs: Partial<Record<OperationStatus, number>> = {
  previewing: 300,
  running: 1000,
  awaitingApproval: 2000,
  paused: 2000,
};
const parent = { href: '/operations', label: 'Operations' };

function OperationPage({ operation }: { operation: Operation }): ReactNode {
  const { source, status, preview, startedAt, partOf } = operation;
  const underWay = status === 'running' || status === 'paused';
  const badges = (
    <>
      <span role="status" aria-label="Status" className="flex">
        <StatusBadge operation={operation} withoutResult />
      </span>
      <span role="status" aria-label="Result" className="flex empty:hidden">
        <ResultBadge operation={operation} />
      </span>
    </>
  );
  const title = (
    <>
      {operationTitle(operation)} in{' '}
      <Link
        href={sourcePath(source)}
        className="underline decoration-line-strong underline-offset-4 hover:decoration-ink"
      >
        {source}
      </Link>
    </>
  );
  // On a phone the three parts follow each other: what it does, the decision, and then the detail.
  return (
    <Page parent={parent} title={title} badges={badges}>
      <PartNotice operation={operation} />
      <BrokenGlass operation={operation} />
      <StatusNotice operation={operation} />
      <ResultNotice operation={operation} />
      <div className="grid grid-cols-1 items-start gap-4 lg:grid-cols-[minmax(0,1fr)_23rem] lg:grid-rows-[auto_1fr]">
        <div className="flex flex-col gap-4">
          {underWay && <Progress operation={operation} />}
          {startedAt && status !== 'running' && (
            <ReceiptCard
              key={`${status} ${operation.result} ${operation.counts.applied}`}
              operation={operation}
            />
          )}
          {status === 'previewing' ? (
            <Card
              title="Dry run"
              description={describeDryRun(operation)}
              actions={<DecisionButton operation={operation} decision="cancel" size="sm" />}
              flush
            >
              {operation.archiveProgress && <ArchiveProgress progress={operation.archiveProgress} />}
              <Loading rows={4} />
            </Card>
          ) : (
            <PreviewSummary operation={operation} />
          )}
          <Parts operation={operation} />
          <Partitions operation={operation} />
          <FirstDiff operation={operation} />
          <Misfits operation={operation} />
        </div>
        <div className="flex flex-col gap-4 lg:row-span-2">
          {status === 'previewed' && preview && !partOf && <Submit operation={operation} preview={preview} />}
          <ColumnChoices operation={operation} />
          {status === 'awaitingApproval' && !partOf && <Approval operation={operation} />}
          {!underWay && <Undo operation={operation} />}
          <History operation={operation} />
        </div>
        {preview && <PreviewDetails preview={preview} isGroup={!!operation.members} />}
      </div>
    </Page>
  );
}

export function OperationScreen({ id }: { id: string }): ReactNode {
  const query = useApi(
    'getOperation',
    { id },
    {
      refetchInterval: ({ state }) =>
        state.data && (pollMs[state.data.status] ?? (state.data.result === 'waiting' ? 2000 : 10_000)),
    },
  );
  const content = <Loaded query={query}>{(operation) => <OperationPage operation={operation} />}</Loaded>;
  return query.data ? (
    <div className="flex flex-col gap-4">{content}</div>
  ) : (
    <Page parent={parent} title="Operation">
      {content}
    </Page>
  );
}
