import { defineConfig } from '@playwright/test';
import { findChromium } from './scripts/setup/programs.js';

const mainFlows = ['demo.spec.ts', 'replay.spec.ts'];

export default defineConfig({
  testDir: 'e2e',
  projects: [
    { name: 'main', testMatch: mainFlows },
    { name: 'extended', testIgnore: mainFlows },
  ],
  globalSetup: './test/support/global-setup.ts',
  forbidOnly: Boolean(process.env.CI),
  workers: 2,
  timeout: 180_000,
  expect: { timeout: 30_000 },
  reporter: 'list',
  use: {
    launchOptions: { executablePath: findChromium() },
    viewport: { width: 1440, height: 900 },
    // The console runs in another zone, so a time that the server rendered would not match.
    timezoneId: 'Asia/Kathmandu',
    actionTimeout: 30_000,
    screenshot: 'only-on-failure',
  },
});
