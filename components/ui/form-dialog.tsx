import type { ReactNode } from 'react';
import { Button } from './button';
import { Dialog } from './dialog';
import { Field, Input } from './fields';
import { Form, type FormValues } from './form';
import { ErrorNotice } from './notice';

interface FormDialogProps {
  title: string;
  description?: ReactNode;
  /** Names the action; never "OK". */
  submitLabel: string;
  danger?: boolean;
  wide?: boolean;
  disabled?: boolean;
  request: { isPending: boolean; error: Error | null };
  onSubmit: (valueOf: FormValues) => unknown;
  onClose: () => unknown;
  children?: ReactNode;
}

/** A dialog that sends one request. If that fails, it stays open with what was typed. */
export function FormDialog(props: FormDialogProps): ReactNode {
  return (
    <Dialog ignoresOutsideClicks wide={props.wide} title={props.title} onClose={props.onClose}>
      <Form onSubmit={props.onSubmit}>
        {props.description && <p className="text-muted">{props.description}</p>}
        {props.children}
        <ErrorNotice error={props.request.error} />
        <div className="mt-1 flex flex-wrap justify-end gap-2">
          <Button onClick={() => props.onClose()}>Back</Button>
          <Button
            type="submit"
            variant={props.danger ? 'danger' : 'primary'}
            disabled={props.disabled}
            busy={props.request.isPending}
          >
            {props.submitLabel}
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}

/** Its control is named `reason`. */
export function ReasonField({ optional }: { optional?: boolean }): ReactNode {
  return (
    <Field label={optional ? 'Reason (optional)' : 'Reason'} hint="Kept in the audit log.">
      <Input name="reason" required={!optional} maxLength={2000} autoComplete="off" />
    </Field>
  );
}
