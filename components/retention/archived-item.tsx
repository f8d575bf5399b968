import type { ReactNode } from 'react';
import { matchedAs } from '@/components/find/wording';
import { OperationButton } from '@/components/operations/operation-button';
import { Id } from '@/components/ui/copy';
import { Fact, Facts } from '@/components/ui/facts';
import { Link } from '@/components/ui/link';
import { StoredText } from '@/components/ui/stored-text';
import { Time } from '@/components/ui/time';
import type { ArchivedMessage } from '@/contract/api/retention';

export function ArchivedItem({ source, message }: { source: string; message: ArchivedMessage }): ReactNode {
  const { id, operation, type, aggregate, createdAt, archivedAt, row, matches } = message;
  return (
    <li className="px-4 py-2">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
        <Id value={id} />
        <span className="font-medium wrap-anywhere">{type}</span>
        <span className="wrap-anywhere">{aggregate}</span>
        {matches.length > 0 ? (
          <span className="text-muted wrap-anywhere">Found {matches.map(matchedAs).join(', ')}</span>
        ) : (
          createdAt && (
            <span className="text-muted">
              Created <Time value={createdAt} />
            </span>
          )
        )}
        <span className="mr-auto text-muted">
          <Link href={`/operations/${operation}`} className="link">
            Archived
          </Link>{' '}
          <Time value={archivedAt} />
        </span>
        <OperationButton
          size="sm"
          source={source}
          kind="restore"
          select={{ operation, ids: [id] }}
          count={1}
        />
      </div>
      <details>
        <summary className="w-fit py-1 text-xs text-muted">Columns</summary>
        <div className="rounded-md border bg-canvas p-3 font-mono text-xs">
          <Facts>
            {Object.entries(row).map(([column, value]) => (
              <Fact key={column} label={column}>
                <StoredText value={value} />
              </Fact>
            ))}
          </Facts>
        </div>
      </details>
    </li>
  );
}
