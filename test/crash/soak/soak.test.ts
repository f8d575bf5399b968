import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { build } from 'esbuild';
import fc from 'fast-check';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { resumeOperation } from '@/core/operations/decisions/resume-operation';
import { parseConfig } from '@/server/config/load-config';
import { openContext } from '@/server/open-context';
import { checkInvariants } from '@/test/crash/support/invariants';
import { sharedRig } from '@/test/crash/support/shared-rig';
import { startPostgresServer } from '@/test/support/server';
import { startStandby } from '@/test/support/standby';

const leastKills = Number(process.env.SOAK_KILLS ?? 1000);
const seed = Number(process.env.SOAK_SEED ?? Date.now() % 2 ** 31);
const builtRunner = 'dist/soak-runner.js';
const servers = {};
afterAll(() => Promise.all(Object.values(servers).map((server) => server.remove())));
const rig = sharedRig(async () => {
  [servers.source, servers.store] = await Promise.all([1, 2].map(() => startPostgresServer(['fsync=on'])));
  return {
    sourceServer: servers.source,
    storeServer: servers.store,
    takeoverAfter: '1s',
    rowsPerSecond: 250,
  };
});

async function readStore() {
  const [state] = await rig.store`
    select (select count(*)::int from operations where status in ('running', 'paused')) as open,
      (select coalesce(max(id), 0)::int from batches where status = 'applied') as batch`;
  return state;
}

/** Stands in for the person who looks at a run after a failover. Any other stop stays, and fails the soak. */
async function resumeAfterFailover(admin) {
  for (const {
    id,
  } of await rig.store`select id from operations where status = 'paused' and stop = 'sourceEvent'`)
    await resumeOperation(admin, { id });
}

/** Starts a runner. `delay` after its first batch `fault` happens, and the runner is killed. False if the operations had ended. */
async function killAfter(admin, delay, fault) {
  const { batch } = await readStore();
  const env = { ...process.env, LOG_LEVEL: 'fatal' };
  const runner = spawn(process.execPath, [builtRunner, rig.configFile], { env, stdio: 'inherit' });
  const exited = once(runner, 'exit');
  try {
    const hasWorked = (state) => state.batch > batch || state.open === 0;
    await expect
      .poll(() => resumeAfterFailover(admin).then(readStore), { timeout: 120_000 })
      .toSatisfy(hasWorked);
    await sleep(delay);
    await fault?.();
  } finally {
    runner.kill('SIGKILL');
  }
  expect(await exited).toEqual([null, 'SIGKILL']);
  return (await readStore()).open > 0;
}

const crash = (server) => () => server.stop().then(server.start);

/** The fault before each kill of a round. The standby falls behind one runner's life before it takes over. */
function faultsOfRound(crashesSource, counts) {
  let standby;
  const counted = (name, fault) => () => fault().then(() => (counts[name] += 1));
  const faults = {
    5: counted('store crashes', crash(servers.store)),
    10: async () => (standby = await startStandby(servers.source)).fallBehind(),
    11: counted('failovers', () => standby.takeOver()),
    20: crashesSource ? counted('source crashes', crash(servers.source)) : undefined,
    25: crashesSource ? counted('source crashes', crash(servers.source)) : undefined,
  };
  return (kill) => faults[kill];
}

function addUp(totals, { source, selected, applied, skipped, unknown, rolledBack, changed, entries }) {
  const batches = (action, settled) =>
    entries.filter((entry) => entry.action === action && entry.detail.settled === settled).length;
  const figures = {
    selected,
    changed: changed.length,
    applied,
    skipped,
    unknown,
    'rolled back': rolledBack.length,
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
  const counts = { kills: 0, failovers: 0, 'source crashes': 0, 'store crashes': 0 };
  const config = parseConfig(readFileSync(rig.configFile, 'utf8'), rig.configFile);
  const { context, close } = await openContext(
    config,
    { dataDir: '', host: '127.0.0.1', port: 3000 },
    'test',
  );
  onTestFinished(close);
  const [{ id, email }] = await rig.store`select id, email from users where role = 'admin'`;
  const admin = { ...context, actor: { type: 'user', id, email, role: 'admin', via: 'token' } };
  const readCounts = () => rig.store`select id, applied, skipped, unknown from operations order by number`;
  // Like a real relay, it leaves no row as the batch left it.
  rig.relay.takes = 'true';

  for (let round = 0; counts.kills < leastKills; round += 1) {
    const earlier = await readCounts();
    const operations = await rig.prepare({ rows: 5000 });
    await rig.decide(operations, 'approve');
    await rig.live()[0].stop();
    const crashesSource = round % 2 === 1;
    const faultAt = faultsOfRound(crashesSource, counts);
    for (let kill = 0; await killAfter(admin, delays[counts.kills % delays.length], faultAt(kill)); kill += 1)
      counts.kills += 1;
    await rig.start();
    for (const result of await checkInvariants(rig, operations)) {
      if (!crashesSource)
        expect(result.unknown, `${result.source} has no unknown row without a crash of its server`).toBe(0);
      addUp(totals, result);
    }
    expect((await readCounts()).slice(0, earlier.length), 'earlier rounds keep their counts').toEqual([
      ...earlier,
    ]);
    console.log('Every invariant holds after', counts);
    console.table(totals);
  }
});
