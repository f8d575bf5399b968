import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { findPostgresBinaries } from '@/db/private-postgres/binaries';
import { scratchFolder } from '@/test/support/console-process';

const scripts = {
  'relay.sql': `update outbox set status = 'sent', published_at = now() where id = any(array(
    select id from outbox where status = 'pending' order by occurred_at, id limit 5 for update skip locked));`,
  'writer.sql': `insert into outbox (aggregate_id, payload, next_attempt_at) values ('new', '{"total": 1.50}', now());`,
};

const warmUpMs = 4000;
const idleMs = 15_000;

/** pgbench logs each transaction's latency, queueing included, its script, and when it ended. */
function relayLatencies(folder) {
  const log = readdirSync(folder).find((name) => name.startsWith('pgbench_log'));
  const lines = readFileSync(path.join(folder, log), 'utf8').split('\n').slice(0, -1);
  return lines
    .map((line) => line.split(' ').map(Number))
    .filter(([, , , script]) => script === 0)
    .map(([, , micros, , seconds, endMicros]) => ({
      ms: micros / 1000,
      dueAt: seconds * 1000 + (endMicros - micros) / 1000,
    }));
}

export const p99Of = (latencies) =>
  latencies.toSorted((a, b) => a - b)[Math.ceil(latencies.length * 0.99) - 1];

/** Runs `work` while pgbench writes and relays at 400 transactions a second. Returns the relay's latencies before and during it. */
export async function underLoad({ url }, work) {
  // Or the disk would still be writing the table's copy during the idle window.
  execFileSync('sync');
  const folder = scratchFolder();
  for (const [name, text] of Object.entries(scripts)) writeFileSync(path.join(folder, name), text);
  const flags = [
    '--no-vacuum',
    '--client=4',
    '--rate=400',
    '--time=900',
    '--log',
    ...Object.keys(scripts).map((name) => `--file=${name}`),
  ];
  const pgbench = spawn(path.join(findPostgresBinaries(), 'pgbench'), [...flags, url], {
    cwd: folder,
    stdio: 'ignore',
  });
  const exited = once(pgbench, 'exit');
  await sleep(warmUpMs + idleMs);
  const startedAt = Date.now();
  let endedAt;
  try {
    await work();
    endedAt = Date.now();
    // For the queue to drain, and the log to be flushed.
    await sleep(3000);
  } finally {
    pgbench.kill();
    await exited;
  }
  const latencies = relayLatencies(folder);
  const between = (from, to) =>
    latencies.filter(({ dueAt }) => dueAt >= from && dueAt < to).map(({ ms }) => ms);
  const [idle, during] = [between(startedAt - idleMs, startedAt), between(startedAt, endedAt)];
  return { ms: endedAt - startedAt, idleP99: p99Of(idle), p99: p99Of(during), idle, during };
}
