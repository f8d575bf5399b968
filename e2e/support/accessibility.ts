import { AxeBuilder } from '@axe-core/playwright';
import { expect } from '@playwright/test';
import { saveScreenshots } from './screenshots';

async function violations(axe) {
  const { violations } = await axe.setLegacyMode().analyze();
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
  expect
    .soft(await violations(new AxeBuilder({ page }).withRules('color-contrast')), `${name}, dark`)
    .toEqual([]);
  await page.emulateMedia({ colorScheme: 'light' });
  expect.soft(await violations(new AxeBuilder({ page })), `${name}, light`).toEqual([]);
}
