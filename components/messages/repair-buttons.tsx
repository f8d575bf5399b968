import { type ReactNode, useState } from 'react';
import { useApi } from '@/components/api/hooks';
import { Editor, type EditorProps } from '@/components/edit/editor';
import { OperationButton } from '@/components/operations/operation-button';
import { minute } from '@/contract/duration';
import { kindTraits } from '@/contract/kinds';
import { selectedCauses, type Selection } from '@/contract/operation';

interface RepairButtonsProps {
  name: string;
  select: Selection;
  count?: number;
  rows?: string;
}

/** A button for each kind of operation that the selection's state has. */
export function RepairButtons({ name, select, ...label }: RepairButtonsProps): ReactNode {
  const capabilities = useApi('listCapabilities', { name }, { staleTime: minute }).data?.items ?? [];
  const narrowed = select.ids ?? select.q ?? selectedCauses(select);
  // Kept here, so that what was typed stays when the relay takes the row for a moment and its buttons change.
  const [editing, setEditing] = useState<Pick<EditorProps, 'kind' | 'select'>>();
  const buttons = capabilities
    .filter(({ state }) => state === select.state)
    .map(({ kind }) => (
      <OperationButton
        key={kind}
        source={name}
        kind={kind}
        select={select}
        size="sm"
        unavailable={
          kindTraits[kind].needsNarrowing && !narrowed
            ? `A ${kind} needs selected rows, a cause, or a filter such as age:>30d.`
            : null
        }
        onOpenEditor={kindTraits[kind].changesContent ? () => setEditing({ kind, select }) : undefined}
        {...label}
      />
    ));
  return (
    <>
      {buttons}
      {editing && <Editor {...editing} source={name} onClose={() => setEditing(undefined)} />}
    </>
  );
}
