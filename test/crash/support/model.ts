// The state machine once more, as its documentation has it: a replay that needs two approvals, in batches of two.

export const rowCount = 6;
const ranks = { viewer: 0, operator: 1, approver: 2, admin: 3, requester: 3 };
const unended = ['previewing', 'previewed', 'awaitingApproval', 'running', 'paused'];

export const newModel = () => ({ status: 'previewing', approvals: [], applied: 0 });

/** What each decision changes, or false where it is refused. */
const rules = {
  submit: ({ status }, by) => status === 'previewed' && by === 'requester' && { status: 'awaitingApproval' },
  approve: ({ status, approvals }, by) =>
    status === 'awaitingApproval' &&
    mayJudge(by) &&
    !approvals.includes(by) && {
      approvals: [...approvals, by],
      ...(approvals.length === 1 && { status: 'running' }),
    },
  reject: ({ status }, by) => status === 'awaitingApproval' && mayJudge(by) && { status: 'rejected' },
  breakGlass: ({ status }, by) =>
    status === 'awaitingApproval' && ranks[by] >= ranks.admin && { status: 'running', brokenBy: by },
  review: ({ brokenBy, reviewed }, by) =>
    brokenBy && !reviewed && mayJudge(by) && by !== brokenBy && { reviewed: true },
  pause: ({ status }) => status === 'running' && { status: 'paused' },
  resume: ({ status }) => status === 'paused' && { status: 'running' },
  cancel: ({ status }) => unended.includes(status) && { status: 'cancelled' },
};

function mayJudge(by) {
  return ranks[by] >= ranks.approver && by !== 'requester';
}

/** Undefined where the decision is refused. */
export function afterDecision(model, { decision, by }) {
  const change = ranks[by] >= ranks.operator && rules[decision](model, by);
  return change ? { ...model, ...change } : undefined;
}

export function afterTurn(model) {
  if (model.status === 'previewing') return { ...model, status: 'previewed' };
  if (model.status !== 'running') return model;
  if (!model.started) return { ...model, started: true };
  return model.applied < rowCount
    ? { ...model, applied: model.applied + 2 }
    : { ...model, status: 'completed' };
}

export function afterExpiry(model) {
  return ['previewed', 'awaitingApproval'].includes(model.status) ? { ...model, status: 'expired' } : model;
}
