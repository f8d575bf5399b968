import type { ReactNode } from 'react';
import { kindTraits, type OperationKind } from '@/contract/kinds';
import type { Selection } from '@/contract/operation';
import { ChangeDialog } from './change-dialog';
import { MessageChangeDialog } from './message-change-dialog';

export interface EditorProps {
  source: string;
  kind: OperationKind;
  select: Selection;
  onClose: () => void;
}

/** On the payload of one row, or on a patch for several. */
export function Editor(props: EditorProps): ReactNode {
  const [id, ...more] = props.select.ids ?? [];
  if (id !== undefined && more.length === 0) return <MessageChangeDialog {...props} id={id} />;
  return <ChangeDialog {...props} title={`${kindTraits[props.kind].verb} the selected rows`} />;
}
