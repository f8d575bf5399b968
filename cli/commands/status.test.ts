import { expect, test } from 'vitest';
import { runCommand, writeConfig } from '@/test/support/console-process';
import { createOrders } from '@/test/support/orders';
import { freePort } from '@/test/support/server';

test('status reads each source once, with no store, and a source that is down is only its own failure', async () => {
  const orders = await createOrders();
  await orders.add(3, { occurred_at: "now() - interval '2 hours'" });
  await orders.add(1200, { status: "'dead'" });
  const nowhere = `postgres://someone:hunter2@127.0.0.1:${await freePort()}/none`;
  const { args } = await writeConfig(
    { orders: orders.source, down: { ...orders.source, url: nowhere } },
    { store: nowhere },
  );

  const [json, text] = await Promise.all([
    runCommand(['status', '--json', ...args]),
    runCommand(['status', ...args]),
  ]);
  expect(JSON.parse(json.stdout).items).toMatchObject([
    {
      name: 'orders',
      backlog: { value: 3, quality: 'exact' },
      dead: { value: 1200 },
      findings: [{ code: 'relay-stopped' }],
    },
    { name: 'down', backlog: { value: null, quality: 'unknown' }, findings: [{ code: 'unreachable' }] },
  ]);
  expect(text.stdout).toMatch(/orders: critical\n {2}backlog 3, oldest 2h, dead 1,200\n {2}relay-stopped: /);
  expect(text.stdout).toContain('backlog unknown, oldest unknown, dead unknown');
  expect([json.code, text.code]).toEqual([0, 0]);
  expect(json.stdout + text.stdout + text.stderr).not.toContain('hunter2');
});
