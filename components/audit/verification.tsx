import type { ReactNode } from 'react';
import { CodeBlock } from '@/components/ui/copy';
import { Notice } from '@/components/ui/notice';
import type { AuditVerification } from '@/contract/api/audit';
import { countOf } from '@/contract/wording';

export function Verification({ entries, head, broken }: AuditVerification): ReactNode {
  if (broken) {
    return (
      <Notice tone="bad" role="alert" title={`The chain breaks at entry ${broken.sequence}`}>
        {broken.problem}
      </Notice>
    );
  }
  return (
    <Notice tone="good" role="status" title={`The chain is intact: ${countOf(entries, 'entry', 'entries')}`}>
      {head && (
        <>
          <p className="mb-2">
            Keep its head outside the store. Given to <code className="text-xs">audit verify</code> later, it
            also shows whether the tail was cut off.
          </p>
          <CodeBlock label="Head" code={head} />
        </>
      )}
    </Notice>
  );
}
