import { Eye, EyeOff } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useRoleRefusal } from '@/components/api/session';
import { Button } from '@/components/ui/button';
import { Field, Input } from '@/components/ui/fields';
import { Form } from '@/components/ui/form';
import { ErrorNotice, Notice } from '@/components/ui/notice';
import type { Message } from '@/contract/message';
import type { Role } from '@/contract/roles';
import { useReveal } from './use-reveal';

interface RevealProps {
  name: string;
  message: Message;
  revealRole: Role | null;
  /** Receives the unmasked message while it is revealed, and otherwise the masked one. */
  children: (shown: Message) => ReactNode;
}

export function Reveal({ name, message, revealRole, children }: RevealProps): ReactNode {
  const [asking, setAsking] = useState(false);
  const roleRefusal = useRoleRefusal(revealRole ?? 'admin', name);
  const refusal = revealRole ? roleRefusal : 'This source lets nobody reveal them.';
  const reveal = useReveal(name, message);

  // These are never masked, and go on following the row.
  const { state, attempts, dueAt, leaseUntil, finishedAt } = message;

  function cancel(): void {
    setAsking(false);
    reveal.reset();
  }

  const masked = (
    <Notice
      tone="neutral"
      action={
        !refusal &&
        !asking && (
          <Button size="sm" icon={Eye} onClick={() => setAsking(true)}>
            Reveal
          </Button>
        )
      }
    >
      Some values are masked. {refusal}
    </Notice>
  );
  const revealed = (
    <Notice
      tone="warn"
      role="status"
      action={
        <Button size="sm" icon={EyeOff} onClick={reveal.reset}>
          Mask again
        </Button>
      }
    >
      Revealed, and recorded in the audit log. Downloads stay masked.
    </Notice>
  );
  return (
    <>
      {reveal.data ? revealed : message.masked && masked}
      {asking && (
        <Form
          onSubmit={(valueOf) => reveal.mutate(valueOf('reason'), { onSuccess: () => setAsking(false) })}
          className="flex flex-wrap items-end gap-2"
        >
          <Field label="Reason, for the audit log" className="grow max-sm:basis-full">
            <Input name="reason" required autoFocus autoComplete="off" maxLength={2000} />
          </Field>
          <Button onClick={cancel}>Cancel</Button>
          <Button type="submit" variant="primary" busy={reveal.isPending}>
            Reveal this message
          </Button>
        </Form>
      )}
      <ErrorNotice error={reveal.error} />
      {children(reveal.data ? { ...reveal.data, state, attempts, dueAt, leaseUntil, finishedAt } : message)}
    </>
  );
}
