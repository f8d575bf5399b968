import { createOrders, dead } from '@/test/support/orders';
import { expect, phone, test } from './support/test';

/** The browser's own score for what has moved since the page was opened. */
function layoutShift() {
  const observer = new PerformanceObserver(() => undefined);
  observer.observe({ type: 'layout-shift', buffered: true });
  return observer.takeRecords().reduce((sum, { value }) => sum + value, 0);
}

const screens = {
  '/sources/few/messages': 'Replay 20 rows',
  // Its causes take too long to come with the page.
  '/sources/many/messages': 'Replay 33,334 rows',
  '/': '100,000',
  '/sources/few': 'Backlog',
  '/audit': 'admin@example.com',
  '/settings': 'admin@example.com',
};

for (const [size, options] of Object.entries({ desktop: {}, phone })) {
  test(`${size}: screens stay still while they load`, async ({ launch, open }) => {
    const [few, many] = [await createOrders(), await createOrders()];
    const last_error = "(array['HTTP 503 for ', 'HTTP 401 for ', 'no route for '])[n % 3 + 1] || n";
    await few.add(60, { ...dead, last_error });
    await many.add(100_000, { ...dead, last_error });
    const page = await open(await launch({ few: few.source, many: many.source }), 'admin', '/', options);
    const shown = (text) => page.getByRole('main').getByText(text).filter({ visible: true }).first();
    await expect(shown('100,000')).toBeVisible();

    for (const [path, text] of Object.entries(screens)) {
      await page.goto(path);
      await expect(shown(text)).toBeVisible();
      await expect(page.getByRole('status', { name: 'Loading' })).toHaveCount(0);
      await page.waitForLoadState('networkidle');
      // What Web Vitals call good.
      expect.soft(await page.evaluate(layoutShift), path).toBeLessThan(0.1);
    }
  });
}
