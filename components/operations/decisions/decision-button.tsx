import type { ReactNode } from 'react';
import { StatusReason } from '@/components/operations/status-reason';
import { actionPhrase, operationTitle } from '@/components/operations/wording';
import type { ButtonLook } from '@/components/ui/button';
import { DialogButton } from '@/components/ui/dialog-button';
import { FormDialog, ReasonField } from '@/components/ui/form-dialog';
import { Notice } from '@/components/ui/notice';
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
  resume: {
    endpoint: 'resumeOperation',
    label: 'Resume',
    submitLabel: (operation: Operation) => {
      const { selected, applied, skipped, unknown } = operation.counts;
      const left = selected - applied - skipped - unknown;
      return left > 0 ? `Go on and ${actionPhrase(operation, left)}` : 'Complete it as it is';
    },
    description:
      'It stopped itself. If you go on, the history names you, and the rows so far will not stop it again.',
  },
  acknowledge: {
    endpoint: 'acknowledgeOperation',
    label: 'Acknowledge',
    submitLabel: () => 'Mark as seen',
    description: 'It leaves “Needs attention”. Its result and its rows stay as they are.',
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
      danger={decision !== 'review' && decision !== 'acknowledge'}
      request={request}
      onSubmit={(valueOf) =>
        request.mutate({ id: operation.id, reason: valueOf('reason').trim() || undefined })
      }
      onClose={onClose}
    >
      {decision === 'resume' && operation.statusReason && (
        <Notice tone="bad">
          <StatusReason text={operation.statusReason} />
        </Notice>
      )}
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
