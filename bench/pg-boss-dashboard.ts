import { execFileSync, spawn } from 'node:child_process';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from '@playwright/test';
import { findChromium } from '@/scripts/setup/programs';
import { runCommand, scratchFolder } from '@/test/support/console-process';
import { createDatabase } from '@/test/support/database';
import { freePort } from '@/test/support/server';
import { startConsole } from './console';
import { cursorAt } from './reads';
import { median, race, report } from './report';

const packages = ['@pg-boss/dashboard@1.9.0', 'pg-boss@12.40.0'];

/** It is installed outside the project, and pg-boss itself makes the schema. */
async function startPeer(node, { url, sql }, rows) {
  const folder = scratchFolder();
  execFileSync('npm', ['install', '--prefix', folder, '--ignore-scripts', '--loglevel=error', ...packages], {
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  const boss = (script) =>
    execFileSync(
      node,
      [
        '--input-type=module',
        '--eval',
        `import { PgBoss } from 'pg-boss'; const boss = await new PgBoss(process.env.URL).start(); ${script}; await boss.stop();`,
      ],
      { cwd: folder, env: { URL: url } },
    );
  boss("await boss.createQueue('emails')");
  await sql.unsafe(`
    insert into pgboss.job (name, data, state, created_on, start_after, started_on, completed_on, output, policy)
    select 'emails', jsonb_build_object('order', n, 'note', repeat('x', 150)), state::pgboss.job_state, at, at,
      case when state <> 'created' then at end, case when state <> 'created' then at end,
      case when state = 'failed' then jsonb_build_object('message', 'HTTP 503 for order ' || n) end, 'standard'
    from generate_series(1, ${rows}) n, lateral (select now() - (${rows} - n) * interval '100 ms' as at,
      case when n > ${rows * 0.97} then 'created' when n % 25 = 0 then 'failed' else 'completed' end as state) fate`);
  await sql`vacuum analyze`;
  boss('await boss.supervise()');
  const port = await freePort();
  const child = spawn(node, [path.join(folder, 'node_modules/@pg-boss/dashboard/bin/cli.js')], {
    env: { DATABASE_URL: url, HOST: '127.0.0.1', PORT: port },
    stdio: 'ignore',
  });
  const address = `http://127.0.0.1:${port}`;
  while (!(await fetch(address).catch(() => undefined))) await sleep(100);
  return { address, stop: () => child.kill() };
}

async function fetchPage(address) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`${address} answered ${response.status}.`);
  await response.text();
}

async function signIn({ request }, { url, args }) {
  const account = { email: 'viewer@example.com', password: 'a password for a benchmark' };
  const { stdout } = await runCommand(['user', 'add', account.email, '--role', 'viewer', ...args]);
  const post = (route, data) =>
    request.post(`${url}/api/v1${route}`, { data, headers: { origin: url }, failOnStatusCode: true });
  await post('/invitations/accept', { ...account, code: /#(\S+)/.exec(stdout)[1] });
  await post('/session', account);
}

/** By the page's own clock, from the start of navigation to the first frame with 20 rows. The first visit fills the cache. */
async function raceToRows(page, ...addresses) {
  await page.addInitScript(() => {
    const laidOut = new Promise(function look(resolve) {
      requestAnimationFrame(() =>
        document.querySelectorAll('tbody tr')[19]?.checkVisibility()
          ? setTimeout(() => resolve(performance.now()))
          : look(resolve),
      );
    });
    // A frame reaches the screen some time after the page has made it.
    const painted = new Promise((resolve) =>
      new PerformanceObserver((list) => {
        const [paint] = list.getEntriesByName('first-contentful-paint');
        if (paint) resolve(paint.startTime);
      }).observe({ type: 'paint', buffered: true }),
    );
    globalThis.rowsShownAt = Promise.all([laidOut, painted]).then((times) => Math.max(...times));
  });
  const times = addresses.map(() => []);
  for (let round = 0; round < 12; round += 1) {
    for (const [index, address] of addresses.entries()) {
      await page.goto(address);
      times[index].push(await page.evaluate(() => globalThis.rowsShownAt));
      // Or this page's scripts and requests would slow the other side.
      await sleep(1500);
    }
  }
  return times.map((all) => median(all.slice(1)));
}

/** `node` is the path of Node 22 or later, which the peer needs. */
export async function benchPgBossDashboard(node, rows) {
  const database = await createDatabase();
  const peer = await startPeer(node, database, rows);
  const app = await startConsole({
    orders: { url: database.url, preset: 'pg-boss', with: { version: 12, queue: 'emails' } },
  });
  const browser = await chromium.launch({ executablePath: findChromium() });
  try {
    await app.until('/sources/orders', ({ dead }) => dead.quality === 'exact');
    const depth = rows * 0.9;
    const sent = '/sources/orders/messages?state=sent';
    const cursor = await cursorAt(app, sent, depth);
    const pages = [
      ['overview', '/sources', '/', 1],
      ['failed list', '/sources/orders/messages?state=dead&limit=20', '/jobs?state=failed', 2],
      [
        `page ${depth.toLocaleString('en-US')} rows deep`,
        `${sent}&limit=20${cursor}`,
        `/jobs?state=completed&page=${depth / 20 + 1}`,
        20,
      ],
    ];
    for (const [name, route, theirs, fewer] of pages) {
      const times = await race(
        5,
        () => app.call('GET', route),
        () => fetchPage(peer.address + theirs),
      );
      report(`pg-boss: ${name}, beside its dashboard`, 'ms', ...times, { fewer });
    }
    const page = await browser.newPage();
    await signIn(page, app);
    const shown = await raceToRows(
      page,
      `${app.url}/sources/orders/messages?state=dead`,
      `${peer.address}/jobs?state=failed`,
    );
    report('pg-boss: failed rows visible in the browser', 'ms', ...shown, { atMost: 1 });
  } finally {
    peer.stop();
    await Promise.all([browser.close(), app.stop()]);
  }
}
