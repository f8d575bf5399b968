import { singleSignOnErrors } from '@/contract/api/access';
import { createOrders } from '@/test/support/orders';
import { freePort } from '@/test/support/server';
import { providerSettings, startProvider } from './support/oidc-provider';
import { expect, test } from './support/test';

test("a provider's groups decide who gets in, and as what", async ({ launch, open }) => {
  const { source } = await createOrders();
  const issuer = `http://127.0.0.1:${await freePort()}`;
  const oidc = providerSettings(issuer, { staff: 'viewer', shop: { role: 'approver', sources: ['orders'] } });
  const app = await launch({ orders: source, billing: source }, { signIn: { passwords: false, oidc } });
  const page = await open(app, null, '/sign-in?next=/audit', { expectedErrors: /status of 401/ });
  const begin = () => page.getByRole('link', { name: 'Continue with Example ID' }).click();
  const read = async (route) => (await page.request.get(`/api/v1${route}`)).json();

  await test.step('passwords are off', async () => {
    await expect(page.getByRole('link', { name: 'Continue with Example ID' })).toBeVisible();
    await expect(page.getByLabel('Password')).toHaveCount(0);
    const credentials = { email: 'someone@example.com', password: 'anything at all' };
    expect((await app.api()('POST', '/session', credentials)).status).toBe(422);
    expect(app.output()).not.toContain('/welcome#');
  });

  await test.step('a provider that is down is named as the cause', async () => {
    await begin();
    await expect(page.getByText(singleSignOnErrors['provider-unreachable'])).toBeVisible();
  });

  const people = { shopkeeper: ['staff', 'shop'] };
  const stopProvider = await startProvider(issuer, app.url, people);
  try {
    await test.step('once it is back, signing in leads to the page that was asked for', async () => {
      await page.goto('/sign-in?next=/audit');
      await begin();
      await page.getByLabel('Name').fill('shopkeeper');
      const callback = page.waitForRequest(/oidc\/callback/);
      await page.keyboard.press('Enter');
      await expect(page).toHaveURL(`${app.url}/audit`);
      expect((await read('/session')).user).toMatchObject({
        email: 'shopkeeper@example.com',
        role: 'approver',
      });
      expect((await read('/sources')).items.map(({ name }) => name)).toEqual(['orders']);

      const elsewhere = await fetch((await callback).url(), { redirect: 'manual' });
      expect(elsewhere.headers.get('location')).toBe(`${app.url}/sign-in?error=expired`);
      expect(elsewhere.headers.getSetCookie()).toEqual([]);
    });

    await test.step('`next` cannot lead to another site', async () => {
      const answer = await page.request.get(`/api/v1/session/oidc?next=//${new URL(issuer).host}`);
      expect(new URL(answer.url()).origin).toBe(app.url);
    });

    await test.step('with no group that has a role, the next sign-in is refused and the session ends', async () => {
      people.shopkeeper = ['alumni'];
      await page.goto('/api/v1/session/oidc');
      await expect(page.getByText(singleSignOnErrors['no-role'])).toBeVisible();
      expect((await read('/session')).user).toBeNull();
    });
  } finally {
    stopProvider();
  }
});
