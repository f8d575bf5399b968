import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { Card } from '@/components/ui/card';
import { CodeBlock } from '@/components/ui/copy';
import { Notice } from '@/components/ui/notice';
import { Prose } from '@/components/ui/prose';
import type { Tone } from '@/components/ui/tone';
import type { Operation } from '@/contract/operation';
import { isDetached, partitionLabels, type PurgedPartition } from '@/contract/partitions';
import { formatBytes } from '@/contract/quantities';
import { countOf } from '@/contract/wording';

function toneOf(partition: PurgedPartition): Tone {
  if (partition.problem) return 'warn';
  if (partition.status === 'dropped') return 'good';
  return isDetached(partition) ? 'info' : 'neutral';
}

function Partition({ partition, hasEnded }: { partition: PurgedPartition; hasEnded: boolean }): ReactNode {
  const { name, bounds, status, reason, problem, rows, bytes, sql } = partition;
  return (
    <li className="flex flex-col gap-1 px-4 py-2 wrap-anywhere">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
        <span className="font-mono text-xs font-medium" title={bounds}>
          {name}
        </span>
        <Badge tone={toneOf(partition)}>
          {hasEnded && status === 'planned' ? 'Not dropped' : partitionLabels[status]}
        </Badge>
        <span className="ml-auto text-muted tabular-nums">
          {rows !== null && `${countOf(rows, 'row')}, `}
          {formatBytes(bytes)}
        </span>
      </div>
      {reason && (
        <p className="text-muted">
          <Prose>{reason}</Prose>
        </p>
      )}
      {problem && sql && (
        <Notice tone="warn">
          <p className="mb-1.5">It cannot be attached again, and the console keeps trying. {problem}</p>
          <CodeBlock label="To attach it" code={sql} />
        </Notice>
      )}
    </li>
  );
}

export function Partitions({ operation }: { operation: Operation }): ReactNode {
  const { partitions, freedBytes, startedAt, finishedAt, archive } = operation;
  if (partitions.length === 0) return null;
  const creations = partitions.flatMap(({ status, sql }) => (status === 'dropped' && sql) || []);
  return (
    <Card
      title="Partitions"
      description={
        startedAt ? `${formatBytes(freedBytes)} freed` : 'Their whole range lies before the cut-off'
      }
      flush
    >
      <ul tabIndex={0} className="max-h-96 divide-y overflow-y-auto -outline-offset-2">
        {partitions.map((partition) => (
          <Partition key={partition.name} partition={partition} hasEnded={finishedAt !== null} />
        ))}
      </ul>
      {archive && creations.length > 0 && (
        <details className="border-t px-4 py-2">
          <summary className="cursor-pointer py-1 text-muted">Before a restore, create them again</summary>
          <CodeBlock label="For the table’s owner" code={creations.join('\n')} />
        </details>
      )}
    </Card>
  );
}
