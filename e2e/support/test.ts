import { test as base, expect } from '@playwright/test';
import { startConsole } from './console';
import { startRelay } from './relay';

export { expect };

export const phone = { viewport: { width: 390, height: 844 }, hasTouch: true };

export const test = base.extend({
  /** `launch(sources, settings)` starts a console that stops with the test. */
  launch: async ({}, provide) => {
    const consoles = [];
    await provide(async (sources, settings) => {
      consoles.push(await startConsole(sources, settings));
      return consoles.at(-1);
    });
    await Promise.all(consoles.map((started) => started.stop()));
  },

  /** `relay(orders)` delivers pending rows until the test ends. It returns the function that lists their ids. */
  relay: async ({}, provide) => {
    const relays = [];
    await provide(async (orders) => {
      relays.push(await startRelay(orders));
      return relays.at(-1).delivered;
    });
    await Promise.all(relays.map((started) => started.stop()));
  },

  /**
   * `open(app, role, path)` opens a page in a browser context of its own, signed in unless the role is null.
   * An error in the browser's console fails the test, unless it matches `expectedErrors`.
   */
  // It asks for `launch` so that its pages close before the consoles stop.
  open: async ({ browser, launch }, provide) => {
    void launch;
    const contexts = [];
    const errors = [];
    await provide(async (app, role, path = '/', { expectedErrors, ...options } = {}) => {
      const storageState = role ? await app.storageState(role) : undefined;
      const context = await browser.newContext({ baseURL: app.url, storageState, ...options });
      contexts.push(context);
      const record = (text) => expectedErrors?.test(text) || errors.push(text);
      context.on('weberror', (error) => record(String(error.error())));
      context.on('console', (message) => {
        if (message.type() === 'error') record(`${message.text()} (${message.location().url})`);
      });
      const page = await context.newPage();
      await page.goto(path);
      return page;
    });
    await Promise.all(contexts.map((context) => context.close()));
    expect(errors, "errors in the browser's console").toEqual([]);
  },
});
