import type { ReactNode } from 'react';
import { actionPhrase, operationTitle } from '@/components/operations/wording';
import type { ButtonLook } from '@/components/ui/button';
import { DialogButton } from '@/components/ui/dialog-button';
import { FormDialog, ReasonField } from '@/components/ui/form-dialog';
import type { Operation } from '@/contract/operation';
import { useDecision } from './use-decision';

const dialogs = {
  reject: {
    endpoint: 'rejectOperation',
    label: 'Reject',
    submitLabel: () => 'Reject the request',
    description: 'Nothing is changed. The requester sees your reason, and can start a new dry run.',
  },
  cancel: {
    endpoint: 'cancelOperation',
    label: 'Cancel',
    submitLabel: () => 'Cancel the operation',
    description: 'It stops for good. Rows that have already been changed stay changed.',
  },
  breakGlass: {
    endpoint: 'breakGlass',
    label: 'Break glass',
    submitLabel: (operation: Operation) => `Break glass and ${actionPhrase(operation)}`,
    description:
      'It runs at once, without its approvals, and stays flagged on the overview until someone else has reviewed it.',
  },
  review: {
    endpoint: 'reviewBrokenGlass',
    label: 'Review',
    submitLabel: () => 'Mark as reviewed',
    description: 'You record that you have looked at what ran without approval, and why.',
  },
} as const;

interface DecisionProps {
  operation: Operation;
  decision: keyof typeof dialogs;
}

function DecisionDialog({
  operation,
  decision,
  onClose,
}: DecisionProps & { onClose: () => void }): ReactNode {
  const { endpoint, label, submitLabel, description } = dialogs[decision];
  const request = useDecision(endpoint, onClose);
  return (
    <FormDialog
      title={`${label}: ${operationTitle(operation).toLowerCase()} in ${operation.source}`}
      description={description}
      submitLabel={submitLabel(operation)}
      danger={decision !== 'review'}
      request={request}
      onSubmit={(valueOf) =>
        request.mutate({ id: operation.id, reason: valueOf('reason').trim() || undefined })
      }
      onClose={onClose}
    >
      <ReasonField optional={decision !== 'breakGlass'} />
    </FormDialog>
  );
}

/** A decision that is confirmed in a dialog, with a reason. Shown only to someone who may take it now. */
export function DecisionButton({ operation, decision, ...look }: DecisionProps & ButtonLook): ReactNode {
  if (operation.decisions[decision] !== null) return null;
  return (
    <DialogButton {...look} label={`${dialogs[decision].label}…`}>
      {(close) => <DecisionDialog operation={operation} decision={decision} onClose={close} />}
    </DialogButton>
  );
}
