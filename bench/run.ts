import { rmSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { scratchFolder } from '@/test/support/console-process';
import { startPostgresServer } from '@/test/support/server';
import { benchArchive } from './archive';
import { startConsole } from './console';
import { benchFleet } from './fleet';
import { benchHostileValues } from './hostile-values';
import { benchManySources } from './many-sources';
import { benchOpenOperations } from './open-operations';
import { benchPgBossDashboard } from './pg-boss-dashboard';
import { benchCausesAndDryRun, benchHealth, benchPaging, benchTabs } from './reads';
import { buildReferenceTable, connectTo } from './reference-table';
import { benchRepairs } from './repairs';
import { printHead, report } from './report';
import { benchGroupReplay, benchPaceUnderSearches } from './runs-in-a-fleet';
import { benchWrites, runWrites } from './writes';

const options = { rows: { type: 'string', default: '5000000' }, 'peer-node': { type: 'string' } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const rows = Number(values.rows);
const wants = (part) => positionals.length === 0 || positionals.includes(part);
const settings = [
  'fsync=on',
  'autovacuum_naptime=1min',
  'shared_buffers=1GB',
  'max_wal_size=8GB',
  'wal_level=replica',
  "shared_preload_libraries='pg_stat_statements'",
];

/** Returns the console's peak memory through `work`. */
async function withConsole(table, work) {
  const app = await startConsole({ orders: table.source });
  try {
    await app.until('/sources/orders', ({ dead }) => dead.quality === 'exact');
    await work(app);
    return app.peakMegabytes();
  } finally {
    await app.stop();
  }
}

async function benchReferenceTable(server) {
  const table = await buildReferenceTable(server, rows);
  if (wants('reads')) await benchHealth(table);
  const peak = await withConsole(table, async (app) => {
    if (wants('tabs')) await benchTabs(table, app);
    if (wants('reads')) for (const bench of [benchPaging, benchCausesAndDryRun]) await bench(table, app);
    if (wants('writes')) await benchWrites(table, app);
  });
  report('Peak memory, beside 300 MB', 'MB', peak, 300, { atMost: 1 });
  if (!wants('reads') || !wants('writes')) return;

  const tenth = await buildReferenceTable(server, rows / 10);
  const tenthPeak = await withConsole(tenth, async (app) => {
    for (const bench of [benchPaging, benchCausesAndDryRun]) await bench(tenth, app, () => {});
    await runWrites(tenth, app);
  });
  report('Peak memory, beside that at a tenth of the rows', 'MB', peak, tenthPeak, { atMost: 1.3 });
}

const server = await startPostgresServer(settings);
const scratch = scratchFolder();
Object.assign(process.env, { TEST_POSTGRES_URL: server.url, TEST_SCRATCH: scratch });
try {
  await connectTo(server, 'postgres').unsafe(
    'create extension pg_stat_statements; create role console login',
  );
  printHead();
  if (['reads', 'tabs', 'writes'].some(wants)) await benchReferenceTable(server);
  if (wants('archive')) await benchArchive(server, rows);
  if (wants('repairs')) await benchRepairs(rows);
  if (wants('values')) await benchHostileValues();
  if (wants('sources')) await benchManySources();
  if (wants('fleet') || wants('members')) await benchFleet();
  if (wants('fleet') || wants('group-replay')) await benchGroupReplay(rows);
  if (wants('fleet') || wants('searches')) await benchPaceUnderSearches(rows);
  if (wants('fleet') || wants('idle')) await benchOpenOperations();
  if (wants('pg-boss') && values['peer-node']) await benchPgBossDashboard(values['peer-node'], rows / 5);
  else if (wants('pg-boss'))
    console.error('The pg-boss dashboard was left out. It needs --peer-node PATH, a Node 22 or later.');
} finally {
  await server.remove();
  rmSync(scratch, { recursive: true, force: true });
}
process.exit();
