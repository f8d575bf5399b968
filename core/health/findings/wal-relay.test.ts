import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { findPostgresBinaries } from '@/db/private-postgres/binaries';
import { watchSource } from '@/test/support/health';
import { createOrders } from '@/test/support/orders';

test("a WAL relay's backlog is its slot's lag, and whether the slot is read", async () => {
  const orders = await createOrders({ states: {} });
  const slot = orders.name;
  // Other tests write to the same log, so a slot that is read is never quite level with it.
  const watched = await watchSource(
    { ...orders.source, relay: { reads: 'wal', slot } },
    { slotLag: '10GB', stoppedAfter: '300ms', undeliveredAfter: '1s' },
  );
  expect((await watched.finding('relay-stopped')).message).toContain(`There is no replication slot ${slot}`);

  await orders.sql`select pg_create_logical_replication_slot(${slot}, 'test_decoding')`;
  const drop = () =>
    orders.sql`select pg_drop_replication_slot(${slot})`.then(
      () => true,
      () => false,
    );
  onTestFinished(() => expect.poll(drop).toBe(true));
  await orders.add(5000);
  const idle = await watched.until(
    ({ findings, wal }) => findings.length === 2 && wal.lagBytes.value > 500_000,
  );
  expect(idle.findings.map(({ code }) => code)).toEqual(['relay-stopped', 'slot-lagging']);
  expect(idle).toMatchObject({
    backlog: { value: null, quality: 'unknown' },
    wal: { slots: [{ name: slot, active: false }] },
  });
  expect(idle.sparklines.backlog.some((bytes) => bytes > 500_000)).toBe(true);

  const program = path.join(findPostgresBinaries(), 'pg_recvlogical');
  const relay = spawn(
    program,
    ['-d', orders.url, '--slot', slot, '--start', '-f', '-', '--fsync-interval=1', '--status-interval=1'],
    { stdio: 'ignore' },
  );
  const exited = once(relay, 'exit');
  onTestFinished(() => (relay.kill('SIGKILL'), exited));
  expect(await watched.until(({ findings }) => findings.length === 0)).toMatchObject({
    verdict: { level: 'healthy' },
    wal: { slots: [{ active: true }] },
  });

  // A relay that is connected and confirms nothing.
  relay.kill('SIGSTOP');
  await orders.add(5000);
  const strict = await watchSource({ ...orders.source, relay: { reads: 'wal' } }, { slotLag: '100kB' });
  expect((await strict.finding('slot-lagging')).message).toMatch(/behind, and is active/);

  // Its lag is far below `slotLag`, but rows have been written since it last moved.
  await expect
    .poll(async () => (await orders.add(1), watched.codes()), { interval: 300 })
    .toEqual(['undelivered']);
  relay.kill('SIGCONT');
  await watched.cleared('undelivered');
});
