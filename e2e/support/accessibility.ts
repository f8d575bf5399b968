import { AxeBuilder } from '@axe-core/playwright';
import { expect } from '@playwright/test';
import { saveScreenshots } from './screenshots';

async function violations(page, options = {}) {
  // Unless it is given another script, the builder sends the page all of axe twice for each run.
  const axeSource = (await page.evaluate(() => 'axe' in window)) ? 'undefined' : undefined;
  const { violations } = await new AxeBuilder({ page, axeSource })
    // Every rule still runs, but the elements that pass are not described.
    .options({ ...options, resultTypes: ['violations'] })
    .setLegacyMode()
    .analyze();
  return violations.flatMap(({ id, nodes }) =>
    nodes.map((node) => `${id}: ${node.html}\n${node.failureSummary}`),
  );
}

/** Checks the screen as it is now with axe, in dark and light. With SCREENSHOTS=folder, it also saves it as `name`. */
export async function expectAccessible(page, name) {
  await expect(page.getByRole('status', { name: 'Loading' })).toHaveCount(0);
  if (process.env.SCREENSHOTS) await saveScreenshots(page, `${process.env.SCREENSHOTS}/${name}`);
  await page.emulateMedia({ colorScheme: 'dark' });
  // Only the colours differ between the two.
  expect.soft(await violations(page, { runOnly: ['color-contrast'] }), `${name}, dark`).toEqual([]);
  await page.emulateMedia({ colorScheme: 'light' });
  expect.soft(await violations(page), `${name}, light`).toEqual([]);
}
