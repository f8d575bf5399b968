import type { ReactNode } from 'react';
import { AnotherDryRun } from '@/components/operations/another-dry-run';
import { CodeBlock } from '@/components/ui/copy';
import { Notice } from '@/components/ui/notice';
import type { Operation, PreviewWarning } from '@/contract/operation';
import { countOf } from '@/contract/wording';

/** These say how it works; the others are reasons to think again. */
const remarks: PreviewWarning['code'][] = ['estimate', 'held', 'mapping', 'drops-partitions'];

/** Another dry run that the warning would not apply to. */
function remedyFor(operation: Operation, { code, count }: Pick<PreviewWarning, 'code' | 'count'>): ReactNode {
  if (code === 'archived')
    return (
      <AnotherDryRun operation={operation} select={{ archived: true, leaveOutOvertaken: undefined }}>
        Include the archive
      </AnotherDryRun>
    );
  return (
    code === 'overtaken' && (
      <AnotherDryRun operation={operation} select={{ leaveOutOvertaken: true }}>
        Leave out {count === undefined ? 'these rows' : countOf(count, 'row')}
      </AnotherDryRun>
    )
  );
}

export function Warnings({
  operation,
  warnings,
}: {
  operation: Operation;
  warnings: PreviewWarning[];
}): ReactNode {
  if (warnings.length === 0) return null;
  return (
    <div>
      {operation.submittedAt && (
        <h3 className="mb-1.5 text-xs text-muted">Warnings at the time of the dry run</h3>
      )}
      <ul aria-label="Warnings" className="flex flex-col gap-1.5">
        {warnings.map(({ code, message, count, sql }) => (
          <li key={message}>
            <Notice
              tone={operation.startedAt ? 'neutral' : remarks.includes(code) ? 'info' : 'warn'}
              action={operation.status === 'previewed' && remedyFor(operation, { code, count })}
            >
              {sql ? (
                <>
                  <p className="mb-1.5">{message.slice(0, -sql.length)}</p>
                  <CodeBlock label={code === 'missing-privileges' ? 'Grants' : 'SQL'} code={sql} />
                </>
              ) : (
                message
              )}
            </Notice>
          </li>
        ))}
      </ul>
    </div>
  );
}
