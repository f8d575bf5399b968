import type { ReactNode } from 'react';
import { Card } from '@/components/ui/card';
import { CauseTemplate } from '@/components/ui/cause-template';
import { Fact, Facts } from '@/components/ui/facts';
import { FigureValue, Stat, Stats } from '@/components/ui/figure';
import { Link } from '@/components/ui/link';
import { Time } from '@/components/ui/time';
import { kindTraits, undoKinds } from '@/contract/kinds';
import { type Operation, type Preview, selectedCauses } from '@/contract/operation';
import { formatBytes, formatSeconds } from '@/contract/quantities';
import { expectedSecondsFor } from '@/contract/speed';
import { stateLabels } from '@/contract/states';
import { countOf } from '@/contract/wording';
import { ChangeFacts } from './content-change';
import { ErasureFacts } from './erasure-facts';
import { Warnings } from './warnings';

function Estimate({
  label,
  value,
  format,
}: {
  label: string;
  value: number | null;
  format: (value: number) => string;
}): ReactNode {
  if (value === null) return null;
  return (
    <Stat label={label}>
      <FigureValue figure={{ value, quality: 'estimate' }} format={format} />
    </Stat>
  );
}

/** The dry run's estimate is for the suggested pace. The request may have chosen another, or no limit. */
function Duration({ operation, preview }: { operation: Operation; preview: Preview }): ReactNode {
  const { expectedSpeed, suggestedPace } = preview;
  const limit = operation.submittedAt ? operation.rowsPerSecond : suggestedPace.rowsPerSecond;
  const seconds = expectedSecondsFor(operation.counts.selected, limit, expectedSpeed);
  if (seconds === null) return null;
  const isUnmeasured = limit === null && expectedSpeed?.measuredIn === 'dryRun';
  return (
    <Stat label="Duration" note={isUnmeasured && !operation.startedAt && 'Rough, until a run has been timed'}>
      <FigureValue figure={{ value: seconds, quality: 'estimate' }} format={formatSeconds} />
    </Stat>
  );
}

function Selected({
  operation: { select, state, kind, archive, preview, change, counts, unmaskedFilter },
}: {
  operation: Operation;
}): ReactNode {
  const largestCause = preview?.byCause[0];
  return (
    <Facts>
      <Fact label="Selection">
        {select.receipt ? (
          <Link href={`/operations/${select.receipt.operation}`} className="link">
            {select.receipt.rows === 'rolledBack'
              ? 'Rows whose earlier change was rolled back'
              : 'Rows of an earlier replay that an inbox lacks'}
          </Link>
        ) : select.operation ? (
          <Link href={`/operations/${select.operation}`} className="link">
            The operation that this undoes
          </Link>
        ) : kindTraits[kind].erases ? (
          'All that matches, in every state and in the archive'
        ) : (
          !select.ids &&
          `All ${undoKinds.includes(kind) ? 'archived ' : ''}${stateLabels[state]} rows${select.q || selectedCauses(select) || select.olderThan ? ' that match' : ''}`
        )}
        {select.ids && <p>{countOf(select.ids.length, 'row')}, picked by id</p>}
      </Fact>
      {change && <ChangeFacts change={change} />}
      {select.archived && preview?.fromArchive !== undefined && (
        <Fact label="Taken from">
          The table: {countOf(counts.selected - preview.fromArchive, 'row')}. The archive:{' '}
          {countOf(preview.fromArchive, 'row')}.
        </Fact>
      )}
      {select.q && (
        <Fact label="Filter">
          <code className="text-xs">{unmaskedFilter ?? select.q}</code>
        </Fact>
      )}
      {preview?.erasure && <ErasureFacts {...preview.erasure} />}
      {largestCause && (
        <Fact label={preview.byCause.length > 1 ? 'Largest cause' : 'Cause'}>
          <code className="line-clamp-3 text-xs/5">
            <CauseTemplate template={largestCause.label} />
          </code>
        </Fact>
      )}
      {select.olderThan && (
        <Fact label="Older than">
          {select.olderThan}
          {preview?.cutoff && (
            <>
              : before <Time value={preview.cutoff} exact />
            </>
          )}
        </Fact>
      )}
      {preview?.oldest && preview.newest && (
        <Fact label="Row age">
          {preview.oldest === preview.newest ? (
            <Time value={preview.oldest} />
          ) : (
            <>
              Oldest <Time value={preview.oldest} />, newest <Time value={preview.newest} />
            </>
          )}
        </Fact>
      )}
      {select.keepUnconsumed && <Fact label="Kept">Rows that a consumer’s inbox lacks</Fact>}
      {kindTraits[kind].archiveOptionalFor.length > 0 && (
        <Fact label="Archive">
          {archive ? 'Each row is archived before it is deleted' : 'None: only the keys are kept'}
        </Fact>
      )}
      {preview && preview.leftOut.length > 0 && (
        <Fact label="Left out">
          {preview.leftOut.map(({ label, count }) => (
            <p key={label}>
              {countOf(count, 'row')}: {label}
            </p>
          ))}
        </Fact>
      )}
    </Facts>
  );
}

export function PreviewSummary({ operation }: { operation: Operation }): ReactNode {
  const { preview, counts } = operation;
  return (
    <Card title="Dry run" description={preview && <Time value={preview.at} />}>
      <div className="flex flex-col gap-4">
        {preview && (
          <Stats className="grid-cols-2 sm:grid-cols-4">
            <Stat label="Rows selected">
              <FigureValue figure={{ value: counts.selected, quality: preview.quality }} />
            </Stat>
            {counts.selected > 0 && (
              <>
                <Duration operation={operation} preview={preview} />
                <Estimate label="WAL written" value={preview.expectedWalBytes} format={formatBytes} />
                <Estimate label="Archive size" value={preview.expectedArchiveBytes} format={formatBytes} />
              </>
            )}
          </Stats>
        )}
        <Selected operation={operation} />
        {preview && <Warnings operation={operation} warnings={preview.warnings} />}
      </div>
    </Card>
  );
}
