import { expect } from '@playwright/test';

/** Presses Tab until the target has the focus, and then `key`. Fails if the keyboard cannot reach it. */
export async function tabTo(target, key = 'Enter') {
  await expect(target).toBeVisible();
  const { keyboard } = target.page();
  for (let presses = 0; presses < 150; presses++) {
    if (await target.evaluate((element) => element === document.activeElement)) return keyboard.press(key);
    await keyboard.press('Tab');
  }
  throw new Error(`Tab never reaches ${target}`);
}
