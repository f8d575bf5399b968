import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { build } from 'esbuild';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkInvariants } from '@/test/crash/support/invariants';
import { sharedRig } from '@/test/crash/support/shared-rig';

const leastKills = Number(process.env.SOAK_KILLS ?? 200);
const seed = Number(process.env.SOAK_SEED ?? Date.now() % 2 ** 31);
const builtRunner = 'dist/soak-runner.js';
const rig = sharedRig(async () => ({ takeoverAfter: '2s', rowsPerSecond: 250 }));

async function readStore() {
  const [state] = await rig.store`
    select (select count(*)::int from operations where status = 'running') as running,
      (select count(*)::int from batches where status = 'applied') as applied`;
  return state;
}

/** Starts a runner, and kills it `delay` after its first batch. False if the operations had ended by then. */
async function killAfter(delay) {
  const { applied } = await readStore();
  const env = { ...process.env, LOG_LEVEL: 'fatal' };
  const runner = spawn(process.execPath, [builtRunner, rig.configFile], { env, stdio: 'inherit' });
  const exited = once(runner, 'exit');
  try {
    const hasWorked = (state) => state.applied > applied || state.running === 0;
    await expect.poll(readStore, { timeout: 120_000 }).toSatisfy(hasWorked);
    await sleep(delay);
  } finally {
    runner.kill('SIGKILL');
  }
  expect(await exited).toEqual([null, 'SIGKILL']);
  return (await readStore()).running > 0;
}

function addUp(totals, { source, selected, applied, skipped, unknown, changed, entries }) {
  const batches = (action, settled) =>
    entries.filter((entry) => entry.action === action && entry.detail.settled === settled).length;
  const figures = {
    selected,
    changed: changed.length,
    applied,
    skipped,
    unknown,
    'batches confirmed': batches('batch.applied', undefined),
    'settled as applied': batches('batch.applied', true),
    'as not committed': batches('batch.withdrawn', true),
    'as unknown': batches('batch.unknown', true),
  };
  for (const row of [source, 'all']) {
    totals[row] ??= {};
    for (const [name, figure] of Object.entries(figures))
      totals[row][name] = (totals[row][name] ?? 0) + figure;
  }
}

test(`at least ${leastKills} random kills, with SOAK_SEED=${seed}`, { timeout: 0 }, async () => {
  await build({
    entryPoints: ['test/crash/soak/runner.ts'],
    outfile: builtRunner,
    bundle: true,
    platform: 'node',
    format: 'esm',
    // One file starts faster than many, and its CommonJS packages need `require`.
    banner: { js: "const require = (await import('node:module')).createRequire(import.meta.url);" },
  });
  const delays = fc.sample(fc.noBias(fc.nat(400)), { seed, numRuns: leastKills });
  const totals = {};
  // Like a real relay, it leaves no row behind as a witness.
  rig.relay.takes = 'true';

  for (let kills = 0; kills < leastKills;) {
    const operations = await rig.prepare({ rows: 2500 });
    await rig.decide(operations, 'approve');
    await rig.live()[0].stop();
    while (await killAfter(delays[kills % delays.length])) kills += 1;
    await rig.start();
    for (const result of await checkInvariants(rig, operations)) addUp(totals, result);
    console.log(`After ${kills} kills, every invariant holds.`);
    console.table(totals);
  }
});
