import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { addPerson, firstAdminLink, joinBy } from '@/test/support/browser-session';
import { startCommand, writeConfig } from '@/test/support/console-process';
import { createOrders } from '@/test/support/orders';

test("the manual's curl commands replay the rows of the commonest cause", async () => {
  const orders = await createOrders();
  await orders.add(5, { status: "'dead'", last_error: "'The broker timed out after ' || n || ' ms'" });
  await orders.add(2, { status: "'dead'", last_error: "'Unknown topic'" });
  const server = await startCommand(['serve', ...(await writeConfig({ orders: orders.source })).args]);
  onTestFinished(() => server.stop());
  const admin = await joinBy(server.url, await firstAdminLink(server), 'admin@example.com');
  const [operator, approver] = await Promise.all(
    ['operator', 'approver'].map((role) => addPerson(server, admin, `${role}@example.com`, role)),
  );

  const manual = readFileSync(new URL('../docs/api.md', import.meta.url), 'utf8');
  const script = [...manual.matchAll(/^```sh\n(.*?)^```/gms)].map(([, block]) => block).join('\n');
  const { stdout } = await promisify(execFile)('bash', ['--norc', '-euo', 'pipefail', '-c', script], {
    env: { PATH: process.env.PATH, CONSOLE: server.url, OPERATOR: operator.token, APPROVER: approver.token },
    timeout: 50_000,
  });

  expect(stdout).toContain('{"status":"previewed","selected":5}\nawaitingApproval\n');
  expect(stdout).toContain('{"status":"completed","applied":5}');
  expect(await orders.statuses()).toEqual({ pending: 5, dead: 2 });
});
