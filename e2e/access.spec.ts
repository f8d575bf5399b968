import { createOrders } from '@/test/support/orders';
import { expectAccessible } from './support/accessibility';
import { password } from './support/console';
import { expect, test } from './support/test';

test('the first admin is made by the printed link, invites a person, and finds it all in the audit log', async ({
  launch,
  open,
}) => {
  const { source } = await createOrders();
  const app = await launch({ orders: source, invoices: source });
  const admin = await open(app, null, '/', { expectedErrors: /status of 404.*(invitations\/check|nowhere)/ });
  const dialog = admin.getByRole('dialog');

  await test.step('the link makes the first admin', async () => {
    await expect(admin.getByText('There is no admin yet')).toBeVisible();
    expect(app.output()).not.toContain('next.config');
    await expectAccessible(admin, 'sign-in');
    await admin.goto(await app.firstAdminLink());
    await admin.getByLabel('Email').fill('first@example.com');
    await admin.getByLabel('Password').fill(password);
    await expectAccessible(admin, 'welcome');
    await admin.getByRole('button', { name: 'Set the password and sign in' }).click();
    await expect(admin.getByRole('banner')).toContainText('first@example.com');
  });

  const invitation = await test.step('they add an operator for one source', async () => {
    await admin.getByRole('link', { name: 'Settings' }).click();
    await admin.getByRole('button', { name: 'Add a person' }).click();
    await dialog.getByLabel('Email').fill('second@example.com');
    await dialog.getByLabel('Role').selectOption('operator');
    await dialog.getByLabel('Limit to some sources').check();
    await dialog.getByLabel('orders').check();
    await expectAccessible(admin, 'add-person');
    await dialog.getByRole('button', { name: 'Add and get their link' }).click();
    const link = await dialog.getByRole('group', { name: 'One-time link' }).textContent();
    await admin.keyboard.press('Escape');
    await expect(admin.getByRole('button', { name: 'Add a person' })).toBeFocused();
    await expect(
      admin.getByRole('row', { name: /second@example.com Invited Operator orders/ }),
    ).toBeVisible();
    return link;
  });

  await test.step('a token works until it is revoked', async () => {
    await admin.getByRole('button', { name: 'Create a token' }).click();
    await dialog.getByLabel('Name').fill('prometheus');
    await dialog.getByRole('button', { name: 'Create the token' }).click();
    const api = app.api(await dialog.getByRole('group', { name: 'Token' }).textContent());
    expect((await api('GET', '/session')).body.user).toMatchObject({
      email: 'first@example.com',
      role: 'viewer',
    });
    await admin.keyboard.press('Escape');
    await expectAccessible(admin, 'settings');
    await admin.getByRole('button', { name: 'Revoke' }).click();
    await expectAccessible(admin, 'revoke-token');
    await dialog.getByRole('button', { name: 'Revoke the token' }).click();
    await expect(admin.getByText('No tokens')).toBeVisible();
    expect((await api('GET', '/audit')).status).toBe(401);
  });

  await test.step('the operator sees only their source, and signing in leads back to the link they opened', async () => {
    const operator = await open(app, null, invitation, { expectedErrors: /status of 401/ });
    await operator.getByLabel('Password').fill(password);
    await operator.keyboard.press('Enter');
    await operator.getByRole('link', { name: 'Settings' }).click();
    await expect(operator.getByRole('link', { name: /Doctor report/ })).toHaveText([
      'Doctor report of orders',
    ]);
    await expect(operator.getByRole('region', { name: 'People' })).toHaveCount(0);
    await operator.getByRole('button', { name: 'Sign out' }).click();
    await expect(operator).toHaveURL(/sign-in/);

    await operator.goto('/operations?kind=purge');
    await operator.getByLabel('Email').fill('second@example.com');
    await operator.getByLabel('Password').fill('not the password');
    await operator.keyboard.press('Enter');
    await expect(operator.getByText('The email or the password is wrong.')).toBeVisible();
    await operator.getByLabel('Password').fill(password);
    await operator.keyboard.press('Enter');
    await expect(operator.getByLabel('Kind')).toHaveValue('purge');

    await admin.getByRole('button', { name: 'Edit' }).click();
    await dialog.getByLabel('Disabled').check();
    await dialog.getByRole('button', { name: 'Save' }).click();
    await expect(operator).toHaveURL('/sign-in?next=%2Foperations%3Fkind%3Dpurge');
  });

  await test.step('the audit log filters by its URL, and verifies', async () => {
    await admin.getByRole('link', { name: 'Audit' }).click();
    await admin.getByRole('button', { name: 'Verify the chain' }).click();
    await expect(admin.getByText('The chain is intact')).toBeVisible();
    await expectAccessible(admin, 'audit');
    await admin.getByLabel('Action').selectOption('token');
    await expect(admin).toHaveURL('/audit?action=token');
    await admin.reload();
    await expect(admin.getByRole('table').getByRole('button')).toHaveText(['token.revoked', 'token.created']);
    await admin.getByRole('button', { name: 'token.created' }).click();
    await expect(dialog).toContainText('prometheus');
    await expectAccessible(admin, 'audit-entry');
    await admin.keyboard.press('Escape');
    await admin.getByLabel('From').fill('2999-01-01T05:45');
    await expect(admin).toHaveURL(/from=2999-01-01T00:00:00/);
    await expect(admin.getByText('No entries match this filter')).toBeVisible();
  });

  await test.step('a used link and a wrong address say so', async () => {
    await admin.goto(await app.firstAdminLink());
    await expect(admin.getByText('This link has been used')).toBeVisible();
    await admin.goto('/nowhere');
    await expect(admin.getByRole('heading', { name: 'There is no such page' })).toBeVisible();
    await expectAccessible(admin, 'not-found');
  });
});
