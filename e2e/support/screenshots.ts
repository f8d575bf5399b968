const viewports = [
  { width: 1440, height: 900 },
  { width: 390, height: 844 },
];

/** Saves `<prefix>-<width>-<light or dark>.png`: four files. */
export async function saveScreenshots(page, prefix) {
  const original = page.viewportSize();
  for (const viewport of viewports) {
    await page.setViewportSize(viewport);
    for (const colorScheme of ['dark', 'light']) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({
        path: `${prefix}-${viewport.width}-${colorScheme}.png`,
        fullPage: true,
        caret: 'initial',
      });
    }
  }
  await page.setViewportSize(original);
}
