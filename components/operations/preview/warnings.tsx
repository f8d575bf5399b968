import type { ReactNode } from 'react';
import { AnotherDryRun } from '@/components/operations/another-dry-run';
import { Notice } from '@/components/ui/notice';
import type { Operation, PreviewWarning } from '@/contract/operation';
import { countOf } from '@/contract/wording';

/** These say how it works; the others are reasons to think again. */
const remarks: PreviewWarning['code'][] = ['estimate', 'held', 'mapping'];

export function Warnings({
  operation,
  warnings,
}: {
  operation: Operation;
  warnings: PreviewWarning[];
}): ReactNode {
  if (warnings.length === 0) return null;
  return (
    <ul aria-label="Warnings" className="flex flex-col gap-1.5">
      {warnings.map(({ code, message, count }) => (
        <li key={message}>
          <Notice
            tone={operation.startedAt ? 'neutral' : remarks.includes(code) ? 'info' : 'warn'}
            action={
              code === 'overtaken' &&
              operation.status === 'previewed' && (
                <AnotherDryRun operation={operation} select={{ leaveOutOvertaken: true }}>
                  Leave out {count === undefined ? 'these rows' : countOf(count, 'row')}
                </AnotherDryRun>
              )
            }
          >
            {message}
          </Notice>
        </li>
      ))}
    </ul>
  );
}
