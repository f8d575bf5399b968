import { expect } from './test';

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
