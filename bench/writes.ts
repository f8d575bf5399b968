import { execFileSync } from 'node:child_process';
import { withConsole } from './console';
import { p99Of, underLoad } from './load';
import { sentDays } from './reference-table';
import { median, millisecondsOf, report } from './report';

/** Just under a fifth of the table's rows are sent and older than this, since one restore takes at most 1,000,000. */
const purgeHours = Math.round(sentDays * 24 * (1 - 0.2 / 0.94)) + 3;
export const isOld = `status = 'sent' and published_at < now() - interval '${purgeHours} hours'`;
export const update =
  "update outbox set status = 'pending', attempt_count = 0, next_attempt_at = now() where status = 'dead'";

export const replay = { kind: 'replay' };
export const purge = { kind: 'purge', select: { olderThan: `${purgeHours}h` } };

/** As an outage leaves them: the dead rows are the newest of the finished ones, and no others. */
export async function gatherDeadRows({ rows, sql }) {
  const finished = rows * 0.96;
  await sql(`delete from outbox where status = 'dead' or id > ${finished - rows / 50} and id <= ${finished};
    insert into outbox (id, aggregate_id, payload, occurred_at, status, attempt_count, last_error, next_attempt_at)
    select n, n / 4, (select payload from outbox where id = 1), now() - interval '2 hours', 'dead', 1, 'connect ETIMEDOUT 10.0.0.7:5672', now()
    from generate_series(${finished - rows / 50 + 1}, ${finished}) n`);
  await sql('vacuum (freeze, analyze) outbox');
}

/** Each starts from a fresh copy of the table. The steps of one follow each other on that copy, each after a checkpoint. */
const works = [
  { steps: [{ name: 'Replay, scattered', statement: update, request: () => replay, atMost: 3 }] },
  {
    prepare: gatherDeadRows,
    steps: [{ name: 'Replay, neighbouring', statement: update, request: () => replay, atMost: 6 }],
  },
  {
    steps: [
      {
        name: 'Purge, no archive',
        statement: `delete from outbox where ${isOld}`,
        request: () => ({ ...purge, archive: false }),
        atMost: 2,
      },
    ],
  },
  {
    prepareBaseline: ({ sql }) => sql(`create table purged as select * from outbox where ${isOld}`),
    steps: [
      {
        name: 'Purge, archived',
        statement: `delete from outbox where ${isOld}`,
        request: () => purge,
        atMost: 10,
      },
      {
        name: 'Restore',
        statement: 'insert into outbox select * from purged',
        request: ({ id }) => ({ kind: 'restore', select: { operation: id } }),
        atMost: 4,
      },
    ],
  },
];

async function onIdleServer(_table, work) {
  execFileSync('sync');
  return { ms: await millisecondsOf(work) };
}

async function runBaseline(table, { prepare, prepareBaseline, steps }, measure) {
  await table.reset();
  for (const change of [prepare, prepareBaseline]) await change?.(table);
  const results = [];
  for (const { statement } of steps) {
    await table.sql('checkpoint');
    results.push(await measure(table, () => table.sql(statement)));
  }
  return results;
}

/** With a console and a store of its own. An earlier run's would take the fresh copy for a restore, and check its batches. */
async function runOurs(table, { prepare, steps }, measure, pace) {
  await table.reset();
  await prepare?.(table);
  const results = [];
  await withConsole({ ...table.source, pace }, async (app) => {
    let operation;
    for (const { request } of steps) {
      operation = await app.dryRun(request(operation));
      await table.sql('checkpoint');
      let profile;
      const result = await measure(table, async () => {
        profile = await table.profile(app, async () => (operation = await app.run(operation)));
      });
      if (operation.counts.applied !== operation.counts.selected) throw new Error('The run skipped rows.');
      results.push({ ...result, profile, rows: operation.counts.applied });
    }
  });
  return results;
}

const sides = {
  statement: (table, work) => runBaseline(table, work, underLoad),
  fullSpeed: (table, work) => runOurs(table, work, underLoad, { yield: false }),
  yielding: (table, work) => runOurs(table, work, underLoad),
  idleStatement: (table, work) => runBaseline(table, work, onIdleServer),
  idleDefaults: (table, work) => runOurs(table, work, onIdleServer),
};

function reportStep({ name, atMost }, runs) {
  const all = (side, figure) => runs.map((run) => run[side][figure]);
  const seconds = (side) => median(all(side, 'ms')) / 1000;
  const [{ rows, profile }] = runs.map(({ fullSpeed }) => fullSpeed);
  const title = `${name}, ${rows.toLocaleString('en-US')} rows`;
  report(`${title}: under load, not yielding (${profile})`, 's', seconds('fullSpeed'), seconds('statement'), {
    atMost,
  });
  report(`${name}: idle server, defaults`, 's', seconds('idleDefaults'), seconds('idleStatement'), {
    atMost,
  });
  report(`${name}: yielding, beside not`, 's', seconds('yielding'), seconds('fullSpeed'), { atMost: 3 });
  for (const side of ['statement', 'fullSpeed', 'yielding']) {
    const ratios = runs.map((run) => (run[side].p99 / run[side].idleP99).toFixed(1));
    const samples = all(side, 'during').flat().length;
    report(
      `${name}: relay p99 beside idle, ${side} (runs: ${ratios.join(', ')}; ${samples} samples)`,
      'ms',
      median(all(side, 'p99')),
      median(all(side, 'idleP99')),
      side === 'yielding' ? { atMost: 2 } : {},
    );
  }
}

/** How far the p99 of one idle window strays from that of all of them together. */
function reportNoise(windows) {
  const sorted = windows.map(p99Of).sort((a, b) => a - b);
  for (const share of [0.1, 0.5, 0.9]) {
    const title = `Idle p99: ${share * 100}% of ${windows.length} windows are below this, beside all their samples`;
    report(title, 'ms', sorted[Math.floor(share * sorted.length)], p99Of(windows.flat()));
  }
}

/** `only` is a pattern for the names of the works. */
export async function benchWrites(table, runCount, only = '') {
  const idleWindows = [];
  for (const work of works.filter(({ steps }) =>
    steps.some(({ name }) => new RegExp(only, 'i').test(name)),
  )) {
    const runs = work.steps.map(() => []);
    for (let run = 0; run < runCount; run += 1) {
      for (const [side, measure] of Object.entries(sides)) {
        for (const [step, result] of (await measure(table, work)).entries()) {
          (runs[step][run] ??= {})[side] = result;
          if (result.idle) idleWindows.push(result.idle);
        }
      }
    }
    work.steps.forEach((step, index) => reportStep(step, runs[index]));
  }
  reportNoise(idleWindows);
}
