import { Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { useApi } from '@/components/api/hooks';
import { DryRunButton } from '@/components/operations/dry-run-button';
import { OperationLinks } from '@/components/operations/operation-links';
import { Card } from '@/components/ui/card';
import { Prose } from '@/components/ui/prose';
import { kindTraits } from '@/contract/kinds';
import type { Operation } from '@/contract/operation';

export function Undo({ operation: { id, source, kind, undo, counts } }: { operation: Operation }): ReactNode {
  // The receipt beside it does the reading.
  const receipt = useApi('getReceipt', { id }, { enabled: false }).data;
  const noneWaiting = receipt?.outcomes.every(({ outcome, count }) => outcome !== 'waiting' || count === 0);
  const undos =
    useApi('listOperations', { source, undoes: id }, { enabled: undo !== null }).data?.items ?? [];
  const undone = undos.reduce((sum, { counts }) => sum + counts.applied, 0);
  const hasRowsLeft = undone < counts.applied && !(kindTraits[kind].followsDelivery && noneWaiting);
  const offer = undo && kindTraits[undo.kind].offer;
  if (!undo || !offer || (!hasRowsLeft && undos.length === 0)) return null;
  const { label, text } = offer;
  return (
    <Card title="Undo">
      <div className="flex flex-col gap-3">
        {undos.length > 0 && <OperationLinks operations={undos} />}
        {hasRowsLeft && (
          <p className="text-muted">
            <Prose>{undo.unavailable ?? text}</Prose>
          </p>
        )}
        {hasRowsLeft && !undo.unavailable && (
          <div>
            <DryRunButton icon={Undo2} input={{ source, kind: undo.kind, select: { operation: id } }}>
              {label}
            </DryRunButton>
          </div>
        )}
      </div>
    </Card>
  );
}
