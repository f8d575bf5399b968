import { createOrders } from '@/test/support/orders';
import { expectAccessible } from './support/accessibility';
import { password } from './support/console';
import { expect, test } from './support/test';

/** Both submits happen before the page can draw the button as busy. */
const submitTwice = (page) =>
  page.locator('form').evaluate((form) => {
    form.requestSubmit();
    form.requestSubmit();
  });

test('a form has one effect however it is repeated, and keeps a link that is shown once', async ({
  launch,
  open,
}) => {
  const app = await launch({ orders: (await createOrders()).source });
  const page = await open(app, 'admin', '/settings', { expectedErrors: /ERR_FAILED|status of 400/ });
  const dialog = page.getByRole('dialog');
  const link = dialog.getByRole('group', { name: 'One-time link' });
  const audited = async (action) => (await app.call('admin', 'GET', `/audit?action=${action}`)).items;
  const expectLinkFor = async (email) => {
    const code = (await link.textContent()).split('#')[1];
    expect(await app.call('admin', 'POST', '/invitations/check', { code })).toEqual({ email });
    await page.keyboard.press('Escape');
  };

  await test.step('two submits add one person, and a click outside keeps their link', async () => {
    await page.getByRole('button', { name: 'Add a person' }).dblclick();
    await dialog.getByLabel('Email').fill('twice@example.com');
    await submitTwice(page);
    await expect(link).toBeVisible();
    await page.mouse.click(5, 5);
    await expectLinkFor('twice@example.com');
  });

  await test.step('a retry after a lost answer gets that answer', async () => {
    await page.route('**/api/v1/users', (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await page.getByRole('button', { name: 'Add a person' }).click();
    await dialog.getByLabel('Email').fill('lost@example.com');
    await page.keyboard.press('Enter');
    await expect(dialog.getByRole('alert')).toHaveText('The console cannot be reached.');
    await page.keyboard.press('Enter');
    await expectLinkFor('lost@example.com');
    expect(await audited('user.added')).toHaveLength(2);
  });

  await test.step('a new link saves the role that was changed with it', async () => {
    const row = page.getByRole('row', { name: /lost@example.com/ });
    await row.getByRole('button', { name: 'Edit' }).click();
    await dialog.getByLabel('Role').selectOption('approver');
    await expectAccessible(page, 'edit-person');
    await dialog.getByRole('button', { name: 'Get a new link' }).dblclick();
    await expectLinkFor('lost@example.com');
    await expect(row).toContainText('Approver');
    expect(await audited('user.invited')).toHaveLength(1);
  });

  await test.step('a wrong field is named by its label; a double click starts and ends one silence', async () => {
    await page.goto('/alerts');
    await page.getByRole('button', { name: 'Start a silence…' }).click();
    await dialog.getByLabel('Reason').fill('   ');
    await page.keyboard.press('Enter');
    await expect(dialog.getByRole('alert')).toHaveText('Reason: say why.');
    await expectAccessible(page, 'field-error');
    await dialog.getByLabel('Reason').fill('Maintenance');
    await dialog.getByRole('button', { name: 'Start the silence' }).dblclick();
    await page.getByRole('button', { name: 'End now' }).dblclick();
    await expect(page.getByRole('button', { name: 'End now' })).toHaveCount(0);
    expect((await audited('silence')).map(({ action }) => action)).toEqual([
      'silence.ended',
      'silence.started',
    ]);
  });

  expect(await audited('request.refused')).toEqual([]);
});

test('the first admin, a limited person’s tokens and a lost connection are described truly', async ({
  launch,
  open,
}) => {
  const { source } = await createOrders();
  const app = await launch({ orders: source, invoices: source });
  const expectedErrors = /status of 40[04]|ERR_INTERNET_DISCONNECTED/;
  const page = await open(app, null, (await app.firstAdminLink()).slice(0, -5), { expectedErrors });
  const main = page.getByRole('main');
  await expect(main.getByRole('alert')).toContainText('There is no admin yet');

  const { link } = await app.call('admin', 'POST', '/users', {
    email: 'ops@localhost',
    role: 'operator',
    sources: ['orders'],
  });
  await page.goto(link);
  await page.getByLabel('Password').fill('p'.repeat(129));
  await page.keyboard.press('Enter');
  await expect(main.getByRole('alert')).toHaveText('Password: use at most 128 characters.');
  await page.getByLabel('Password').fill(password);
  await submitTwice(page);
  await expect(page.getByRole('heading', { name: 'Overview' })).toBeVisible();

  await page.request.post('/api/v1/tokens', {
    data: { name: 'brief', expiresIn: '3s' },
    headers: { origin: app.url },
  });
  await page.getByRole('link', { name: 'Settings' }).click();
  await expect(page.getByRole('row', { name: /brief Operator orders Expired/ })).toBeVisible();
  await expectAccessible(page, 'expired-token');

  await page.getByRole('link', { name: 'Overview' }).click();
  await expect(main.getByRole('link', { name: /orders/ }).first()).toBeVisible();
  const failed = (route) => page.waitForEvent('requestfailed', (request) => request.url().includes(route));
  await page.context().setOffline(true);
  // Each request is tried twice before it counts as failed.
  await Promise.all(
    ['/v1/sources', '/v1/operations'].map((route) => failed(route).then(() => failed(route))),
  );
  await expect(main.getByText('Out of date')).toHaveCount(1);
  await expectAccessible(page, 'offline');
  await page.context().setOffline(false);
  await expect(main).not.toContainText('Out of date');
});
