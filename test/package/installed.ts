import { readdirSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { chromium } from '@playwright/test';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { findChromium } from '@/scripts/setup/programs.js';
import { browserAt, firstAdminLink, password } from '@/test/support/browser-session';
import { runCommand, scratchFolder, startCommand, writeConfig } from '@/test/support/console-process';
import { createOrders } from '@/test/support/orders';
import { freePort } from '@/test/support/server';
import { filesIn, install } from './install';
import { startNginx } from './nginx';

/** A page that notes each request that fails or leaves `url`, and each error in its console. */
async function openPage(url) {
  const browser = await chromium.launch({ executablePath: findChromium() });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const faults = [];
  page.on('pageerror', (error) => faults.push(String(error)));
  page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
  page.on('response', (response) => {
    if (response.status() >= 400 || !response.url().startsWith(url))
      faults.push(`${response.status()} ${response.url()}`);
  });
  return { page, faults };
}

/** What must hold however the console was installed. `specifier` gives what to pass to `npm install`. */
export function testInstalled(specifier, basePath) {
  const installed = {};
  beforeAll(async () => {
    Object.assign(installed, await install(await specifier(), { NEXT_PUBLIC_BASE_PATH: basePath }));
  });
  afterAll(() => rmSync(installed.cwd, { recursive: true }));

  async function start(args) {
    const server = await startCommand(args, installed);
    onTestFinished(() => server.stop());
    return server;
  }

  test('it takes under 120 MB, brings no other package, and has nothing made for one processor or system', () => {
    const modules = path.join(installed.cwd, 'node_modules');
    const files = filesIn(modules);
    const bytesOnDisk = files.reduce((sum, { stats }) => sum + stats.blocks * 512, 0);
    expect(bytesOnDisk).toBeLessThan(120e6);
    expect(readdirSync(modules).filter((name) => !name.startsWith('.'))).toEqual(['outbox-console']);
    const native = /\.(node|so|dylib|dll|exe)(\.|$)(?!.*js)|\b(linux|darwin|win32)-(x64|arm64)/;
    expect(files.map(({ name }) => name).filter((name) => native.test(name))).toEqual([]);
  });

  test('the licences of what is bundled came along', () => {
    const file = path.join(installed.cwd, 'node_modules/outbox-console/dist/third-party-notices.txt');
    const notices = readFileSync(file, 'utf8');
    // One each of the command, its chunks, the server's pages, the browser's and the styles, and an indirect one.
    for (const name of ['commander', 'amqplib', 'next', 'uplot', '@fontsource-variable/inter', 'sonic-boom'])
      expect(notices).toMatch(new RegExp(`^=== ${name} .*\\n\\n--- licen`, 'im'));
  });

  test('`demo` runs on a private store, and reads its four sources and its group', async () => {
    const demo = await start(['demo', '--data-dir', path.join(scratchFolder(), 'demo')]);
    const operator = browserAt(demo.url + basePath);
    expect((await operator('POST', '/session/demo', { role: 'operator' })).status).toBe(200);
    await expect
      .poll(async () =>
        (await operator('GET', '/sources')).body.items.map(({ backlog }) => typeof backlog.value),
      )
      .toEqual(['number', 'number', 'number', 'number', 'number']);
    // The doctor needs the SQL parser, whose WebAssembly a route must find in the installed package.
    const { body } = await operator('GET', '/sources/orders/doctor');
    expect(body.checks.map(({ code }) => code)).toContain('indexes');
  });

  test('the presets came along', async () => {
    const { args } = await writeConfig({
      jobs: { url: 'postgres://app@db.example.com/shop', preset: 'pg-boss', with: { queue: 'emails' } },
    });
    expect(await runCommand(['config', 'check', ...args], installed)).toMatchObject({ code: 0, stderr: '' });
  });

  test('a publicUrl with another path than the build is refused', async () => {
    const { args } = await writeConfig({}, { publicUrl: 'https://example.com/other' });
    const { code, stderr } = await runCommand(['serve', ...args, '--port', await freePort()], installed);
    expect([code, stderr]).toEqual([1, expect.stringContaining('NEXT_PUBLIC_BASE_PATH=/other')]);
  });

  test(`\`serve\` works in a browser, behind nginx at ${basePath || '/'}`, async () => {
    const orders = await createOrders();
    await orders.add(1, { id: '7001', status: "'dead'", last_error: "'The broker said no'" });
    const port = await freePort();
    const publicUrl = `http://127.0.0.1:${port}${basePath}`;
    const { args } = await writeConfig(
      { orders: orders.source },
      { publicUrl, trustedProxies: ['127.0.0.1'] },
    );
    const server = await start(['serve', ...args]);
    await startNginx(port, server.url, basePath);
    expect((await fetch(`${server.url}/healthz`)).status).toBe(200);

    const { page, faults } = await openPage(publicUrl);
    await page.goto(await firstAdminLink(server));
    await page.getByLabel('Email').fill('admin@example.com');
    for (const field of await page.locator('input[type=password]').all()) await field.fill(password);
    await page.keyboard.press('Enter');
    await page.getByRole('link', { name: 'orders' }).first().click();
    await page.waitForURL(`${publicUrl}/sources/orders`);
    await page.goto(`${publicUrl}/sources/orders/messages?state=dead`);
    await page.getByText('7001').first().waitFor();
    await page.goto(`${publicUrl}/runbook`);
    await page.getByRole('heading', { name: /runbook/i }).waitFor();
    await page.getByRole('link', { name: 'Audit' }).first().click();
    await page.waitForURL(`${publicUrl}/audit`);

    expect(await page.evaluate(() => getComputedStyle(document.body).fontFamily)).toContain('Inter');
    const addresses = await page
      .locator('a[href]:not([href^="#"])')
      .evaluateAll((links) => links.map(({ href }) => href));
    expect(addresses.filter((address) => !address.startsWith(publicUrl))).toEqual([]);
    const exported = await page.request.get(`${publicUrl}/api/v1/audit/export`);
    expect(await exported.text()).toContain('user.firstAdminAdded');
    expect(faults).toEqual([]);
  });

  return installed;
}
