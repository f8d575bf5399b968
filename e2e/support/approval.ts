import { expect } from './test';

export async function approveElsewhere(app, page) {
  await expect(page.getByRole('status', { name: 'Status' })).toHaveText('Awaiting approval');
  await app.call('approver', 'POST', `${new URL(page.url()).pathname}/approve`, {});
  await expect(page.getByRole('status', { name: 'Status' })).toHaveText('Completed');
}
