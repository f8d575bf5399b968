import { expect } from './test';

/** Has the operator start a dry run and submit it, through the API. Returns the operation's id. */
export async function requestApproval(app, request, submission = { reason: 'The broker is back' }) {
  const { id } = await app.call('operator', 'POST', '/operations', request);
  const status = async () => (await app.call('operator', 'GET', `/operations/${id}`)).status;
  await expect.poll(status).toBe('previewed');
  await app.call('operator', 'POST', `/operations/${id}/submit`, submission);
  return id;
}

/** Also waits for the page's drift. A decision made sooner gets that request refused, which the browser logs as an error. */
export async function expectAwaitingApproval(page) {
  await expect(page.getByRole('status', { name: 'Status' })).toHaveText('Awaiting approval');
  const approval = page.getByRole('region', { name: 'Approval' });
  await expect(approval.getByRole('status', { name: 'Loading' })).toHaveCount(0);
}

export async function approveElsewhere(app, page) {
  await expectAwaitingApproval(page);
  await app.call('approver', 'POST', `${new URL(page.url()).pathname}/approve`, {});
  await expect(page.getByRole('status', { name: 'Status' })).toHaveText('Completed');
}
