import { type ReactNode, useState } from 'react';
import { useApi } from '@/components/api/hooks';
import { useRoleRefusal } from '@/components/api/session';
import { useReveal } from '@/components/messages/use-reveal';
import { Button } from '@/components/ui/button';
import { Dialog } from '@/components/ui/dialog';
import { FormDialog, ReasonField } from '@/components/ui/form-dialog';
import { Loaded } from '@/components/ui/states';
import { kindTraits, type OperationKind } from '@/contract/kinds';
import { maskMark } from '@/contract/masking';
import type { Message } from '@/contract/message';
import type { Selection } from '@/contract/operation';
import type { Role } from '@/contract/roles';
import { ChangeDialog } from './change-dialog';

interface MessageChangeDialogProps {
  source: string;
  kind: OperationKind;
  select: Selection;
  id: string;
  onClose: () => void;
}

/** The editor never holds a mask: a masked payload is revealed first, or else changed by a patch. */
function Steps({
  message,
  revealRole,
  ...dialog
}: MessageChangeDialogProps & { title: string; message: Message; revealRole: Role | null }): ReactNode {
  const reveal = useReveal(dialog.source, message);
  const [prefersPatch, setPrefersPatch] = useState(false);
  const roleRefusal = useRoleRefusal(revealRole ?? 'admin', dialog.source);
  if (!revealRole || roleRefusal)
    return (
      <ChangeDialog
        {...dialog}
        payload={{ whyNot: 'Editing the whole payload takes the role that may reveal it.' }}
      />
    );
  if (message.payloadForm?.cut)
    return <ChangeDialog {...dialog} payload={{ whyNot: 'This payload is too large to edit.' }} />;
  if (prefersPatch) return <ChangeDialog {...dialog} />;
  if (reveal.data || !message.payload?.includes(maskMark))
    return <ChangeDialog {...dialog} payload={{ text: (reveal.data ?? message).payload ?? '' }} />;
  return (
    <FormDialog
      title={dialog.title}
      description="Some of its values are masked. Reveal them to edit the text, or write a patch, which leaves them hidden."
      submitLabel="Reveal and edit"
      request={reveal}
      onSubmit={(valueOf) => reveal.mutate(valueOf('reason'))}
      onClose={dialog.onClose}
    >
      <ReasonField />
      <div>
        <Button size="sm" variant="ghost" onClick={() => setPrefersPatch(true)}>
          Write a patch instead
        </Button>
      </div>
    </FormDialog>
  );
}

export function MessageChangeDialog(props: MessageChangeDialogProps): ReactNode {
  const { source: name, kind, select, id, onClose } = props;
  const message = useApi('getMessage', { name, id, state: select.state });
  const view = useApi('getMessageView', { name });
  const title = `${kindTraits[kind].verb} message ${id}`;
  if (message.data && view.data)
    return <Steps {...props} title={title} message={message.data} revealRole={view.data.revealRole} />;
  return (
    <Dialog title={title} onClose={onClose}>
      <Loaded query={message}>{() => <Loaded query={view}>{() => null}</Loaded>}</Loaded>
    </Dialog>
  );
}
