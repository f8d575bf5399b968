import { Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { useApi } from '@/components/api/hooks';
import { DryRunButton } from '@/components/operations/dry-run-button';
import { Card } from '@/components/ui/card';
import { Prose } from '@/components/ui/prose';
import type { Operation } from '@/contract/operation';

const offers = {
  recall: {
    label: 'Recall waiting rows',
    text: 'Put the replayed rows that the relay has not touched back as they were.',
  },
  restore: { label: 'Restore these rows', text: 'Put the rows back as they were, from the archive.' },
};

export function Undo({ operation: { id, source, undo, counts } }: { operation: Operation }): ReactNode {
  // The receipt beside it does the reading.
  const receipt = useApi('getReceipt', { id }, { enabled: false }).data;
  const noneWaiting = receipt?.outcomes.every(({ outcome, count }) => outcome !== 'waiting' || count === 0);
  if (!undo || counts.applied === 0 || (undo.kind === 'recall' && noneWaiting)) return null;
  const { label, text } = offers[undo.kind];
  return (
    <Card title="Undo">
      <p className="text-muted">
        <Prose>{undo.unavailable ?? text}</Prose>
      </p>
      {!undo.unavailable && (
        <div className="mt-3">
          <DryRunButton icon={Undo2} input={{ source, kind: undo.kind, select: { operation: id } }}>
            {label}
          </DryRunButton>
        </div>
      )}
    </Card>
  );
}
