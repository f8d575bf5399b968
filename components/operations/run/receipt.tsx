import { useQueryClient } from '@tanstack/react-query';
import { RotateCw } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { downloadUrl } from '@/components/api/client';
import { useApi } from '@/components/api/hooks';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { CauseTemplate } from '@/components/ui/cause-template';
import { DownloadButton } from '@/components/ui/download';
import { Meter } from '@/components/ui/meter';
import { Loaded } from '@/components/ui/states';
import { Time } from '@/components/ui/time';
import { type Tone, tones } from '@/components/ui/tone';
import { minute, second } from '@/contract/duration';
import type { Operation } from '@/contract/operation';
import { formatCount } from '@/contract/quantities';
import { type Outcome, outcomeLabels, type Receipt } from '@/contract/receipt';
import { CertificateCard } from './certificate';
import { ReceiptNotes } from './receipt-notes';

const outcomeTones: Record<Outcome, Tone> = {
  delivered: 'good',
  done: 'good',
  deadAgain: 'bad',
  waiting: 'info',
  gone: 'warn',
  recalled: 'neutral',
  rolledBack: 'bad',
  notRun: 'neutral',
  skipped: 'warn',
  unknown: 'warn',
};

/** Reading a receipt looks up its waiting rows in the source, so it is repeated only while some wait, and ever less often. */
function nextReadingMs(receipt: Receipt | undefined, readings: number, rows: number): number | false {
  const waiting =
    receipt?.reading !== 'final' &&
    (receipt?.lacking.length || receipt?.outcomes.some(({ outcome }) => outcome === 'waiting'));
  return waiting ? Math.min(5 * minute, Math.max(second, rows / 5) * 1.3 ** readings) : false;
}

function OutcomeItem({
  outcome,
  count,
  details,
  tone,
}: Receipt['outcomes'][number] & { tone: Tone }): ReactNode {
  const { icon: Icon, text } = tones[tone];
  return (
    <li className="py-2 last:pb-0">
      <p className="flex items-center gap-2 text-base font-medium">
        <Icon aria-hidden className={`size-4 ${text}`} />
        {outcomeLabels[outcome]} <span className="ml-auto tabular-nums">{formatCount(count)}</span>
      </p>
      {details.map(({ label, count, exampleIds }) => (
        <div key={label} className="mt-1 flex justify-between gap-4 pl-6">
          <div className="min-w-0">
            <p className="wrap-anywhere">
              {outcome === 'deadAgain' ? <CauseTemplate template={label} /> : label}
            </p>
            {exampleIds.length > 0 && (
              <p className="text-xs wrap-anywhere text-muted">
                {count > exampleIds.length ? 'Ids such as' : count === 1 ? 'Id' : 'Ids'}{' '}
                <code>{exampleIds.join(', ')}</code>
              </p>
            )}
          </div>
          <span className="text-muted tabular-nums">{formatCount(count)}</span>
        </div>
      ))}
    </li>
  );
}

function Outcomes({ operation, receipt }: { operation: Operation; receipt: Receipt }): ReactNode {
  // In a receipt that is read live, "done" can mean no more than that the source is down.
  const toneOf = (outcome: Outcome): Tone =>
    outcome === 'done' && receipt.reading === 'live' ? 'neutral' : outcomeTones[outcome];
  const outcomes = receipt.outcomes.map((item) => ({ ...item, tone: toneOf(item.outcome) }));

  return (
    <div className="flex flex-col gap-2">
      <Meter total={operation.counts.selected} parts={outcomes} />
      <ul aria-label="Outcomes" className="divide-y">
        {outcomes.map((item) => (
          <OutcomeItem key={item.outcome} {...item} />
        ))}
      </ul>
      {receipt.consumed.map(({ inbox, count }) => (
        <p key={inbox} className="flex justify-between gap-4 border-t pt-2">
          Consumed by {inbox}{' '}
          <span className="tabular-nums">{count === null ? 'unknown' : formatCount(count)}</span>
        </p>
      ))}
      <ReceiptNotes operation={operation} receipt={receipt} />
    </div>
  );
}

export function ReceiptCard({ operation }: { operation: Operation }): ReactNode {
  const { id, counts } = operation;
  const receipt = useApi(
    'getReceipt',
    { id },
    {
      staleTime: 0,
      refetchOnWindowFocus: false,
      refetchInterval: ({ state }) => nextReadingMs(state.data, state.dataUpdateCount, counts.selected),
    },
  );
  const queries = useQueryClient();
  const hasNewerResult = receipt.isFetchedAfterMount && receipt.data?.result !== operation.result;
  // Reading a receipt can settle the result, which the heading would otherwise learn only at its next poll.
  useEffect(() => {
    if (hasNewerResult) void queries.invalidateQueries({ queryKey: ['getOperation', { id }] });
  }, [queries, id, hasNewerResult]);
  const actions = (
    <>
      <Button
        size="sm"
        variant="ghost"
        icon={RotateCw}
        aria-label="Read the rows again"
        title="Read the rows again"
        busy={receipt.isFetching}
        onClick={() => void receipt.refetch()}
      />
      <DownloadButton size="sm" href={downloadUrl('downloadReceipt', { id, format: 'csv' })}>
        CSV
      </DownloadButton>
      <DownloadButton size="sm" href={downloadUrl('downloadReceipt', { id, format: 'markdown' })}>
        Markdown
      </DownloadButton>
    </>
  );
  return (
    <>
      {receipt.data?.certificate && <CertificateCard certificate={receipt.data.certificate} />}
      <Card title="Receipt" description={receipt.data && <Time value={receipt.data.at} />} actions={actions}>
        <Loaded query={receipt}>{(data) => <Outcomes operation={operation} receipt={data} />}</Loaded>
      </Card>
    </>
  );
}
