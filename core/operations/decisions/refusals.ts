import { operationEndpoints } from '@/contract/api/operations';
import { ConsoleError } from '@/contract/errors';
import type { Decision, OperationStatus } from '@/contract/operation';
import { whyRoleIsTooLow } from '@/contract/roles';
import { type Context, requireUser } from '@/core/context';
import { breakGlassRoleOf } from '@/core/operations/approval-rules';
import { namedSourceOf, type StoredOperation } from '@/core/operations/stored-operation';
import { transitions } from '@/core/operations/transitions';

const allowedFrom: Record<Exclude<Decision, 'review' | 'acknowledge'>, OperationStatus[]> = {
  submit: transitions.awaitApproval.from,
  approve: [transitions.awaitApproval.to],
  reject: transitions.reject.from,
  breakGlass: [transitions.awaitApproval.to],
  pause: transitions.pause.from,
  resume: transitions.resume.from,
  pace: ['running', 'paused'],
  cancel: transitions.cancel.from,
};

const endpointOf = {
  submit: operationEndpoints.submitOperation,
  approve: operationEndpoints.approveOperation,
  reject: operationEndpoints.rejectOperation,
  review: operationEndpoints.reviewBrokenGlass,
  pause: operationEndpoints.pauseOperation,
  resume: operationEndpoints.resumeOperation,
  pace: operationEndpoints.paceOperation,
  cancel: operationEndpoints.cancelOperation,
  acknowledge: operationEndpoints.acknowledgeOperation,
};

const inWords = (status: OperationStatus): string =>
  status === 'awaitingApproval' ? 'awaiting approval' : status;

export function statusRefusal(
  decision: Decision,
  { status, statusReason, brokenGlass, review, unacknowledged, parentId }: StoredOperation,
): ConsoleError | undefined {
  // Cancelling a part gives up one member, such as one that stays down, and lets the rest of the run end.
  if (parentId && !(decision === 'cancel' && (status === 'running' || status === 'paused')))
    return new ConsoleError(
      'wrong-status',
      `This is a part of the operation ${parentId} on a group. Decide on that one.`,
    );
  if (decision === 'acknowledge')
    return unacknowledged
      ? undefined
      : new ConsoleError('wrong-status', 'This operation has no failure or rejection left to acknowledge.');
  if (decision === 'review') {
    return brokenGlass && !review
      ? undefined
      : new ConsoleError(
          'wrong-status',
          review
            ? 'This operation has been reviewed already.'
            : 'Nobody broke glass to start this operation, so it needs no review.',
        );
  }
  if (allowedFrom[decision].includes(status)) return undefined;
  const needed = decision === 'cancel' ? 'open' : allowedFrom[decision].map(inWords).join(' or ');
  return new ConsoleError(
    'wrong-status',
    `This operation is ${inWords(status)}, not ${needed}. ${statusReason ?? ''}`.trim(),
  );
}

export function roleRefusal(
  context: Context,
  decision: Decision,
  operation: StoredOperation,
): ConsoleError | undefined {
  const needed =
    decision === 'breakGlass' ? breakGlassRoleOf(context, operation) : endpointOf[decision].access;
  const why = needed !== 'public' && whyRoleIsTooLow(requireUser(context), needed, namedSourceOf(operation));
  return why ? new ConsoleError('forbidden', why) : undefined;
}

export function personRefusal(
  context: Context,
  decision: Decision,
  operation: StoredOperation,
): ConsoleError | undefined {
  const person = requireUser(context);
  const isOwn = operation.requesterId === person.id;
  if (decision === 'submit' && !isOwn)
    return new ConsoleError('forbidden', 'Only the person who made a dry run can submit it.');
  if (decision === 'approve' && isOwn)
    return new ConsoleError('own-request', 'Nobody approves their own request.');
  if (decision === 'reject' && isOwn)
    return new ConsoleError('own-request', 'This is your own request. Cancel it instead.');
  if (decision === 'approve' && operation.approvals.some(({ userId }) => userId === person.id)) {
    return new ConsoleError('conflict', 'You have approved this already. It needs someone else too.');
  }
  if (decision === 'review' && (isOwn || operation.brokenGlass?.userId === person.id)) {
    return new ConsoleError('own-request', 'Someone who had no part in it must review this.');
  }
  return undefined;
}
