import { underLoad } from './load';
import { sentDays } from './reference-table';
import { report } from './report';

/** A fifth of the table's rows are sent and older than this. */
const purgeHours = Math.round(sentDays * 24 * (1 - 0.2 / 0.94)) + 1;
const purge = { kind: 'purge', select: { olderThan: `${purgeHours}h` } };

const comparisons = [
  {
    statement:
      "update outbox set status = 'pending', attempt_count = 0, next_attempt_at = now() where status = 'dead'",
    ours: [{ name: 'Replay', request: { kind: 'replay' }, atMost: 8, p99AtMost: 3 }],
  },
  {
    statement: `delete from outbox where status = 'sent' and published_at < now() - interval '${purgeHours} hours'`,
    ours: [
      { name: 'Purge without archive', request: { ...purge, archive: false }, atMost: 3, p99AtMost: 3 },
      { name: 'Purge with archive', request: purge, atMost: 10, p99AtMost: 5 },
    ],
  },
];

async function dryRunOnFreshCopy(table, app, request) {
  await table.reset();
  // The old copy's connections were ended, and the first request may still meet one.
  await app.call('GET', '/sources/orders/messages?state=dead').catch(() => undefined);
  return app.dryRun(request);
}

export async function benchWrites(table, app) {
  for (const { statement, ours } of comparisons) {
    const verb = statement.split(' ')[0].toUpperCase();
    await table.reset();
    const single = await underLoad(table, () => table.sql(statement));
    report(`Relay p99 during one ${verb}, beside idle`, 'ms', single.p99, single.idleP99);
    for (const { name, request, atMost, p99AtMost } of ours) {
      const previewed = await dryRunOnFreshCopy(table, app, request);
      let applied, profile;
      const run = await underLoad(table, async () => {
        profile = await table.profile(app, async () => ({ applied } = (await app.run(previewed)).counts));
      });
      report(
        `${name} of ${applied.toLocaleString('en-US')}, beside one ${verb} (${profile})`,
        's',
        run.ms / 1000,
        single.ms / 1000,
        { atMost },
      );
      report('Relay p99 during it, beside idle', 'ms', run.p99, run.idleP99, { atMost: p99AtMost });
    }
  }
}

/** The console's side alone, for its memory. */
export async function runWrites(table, app) {
  for (const { request } of comparisons.flatMap(({ ours }) => ours))
    await app.run(await dryRunOnFreshCopy(table, app, request));
}
