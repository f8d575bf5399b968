import { rmSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { scratchFolder } from '@/test/support/console-process';
import { startPostgresServer } from '@/test/support/server';
import { benchArchive } from './archive';
import { withConsole } from './console';
import { benchFleet } from './fleet';
import { benchFloors } from './floors';
import { benchHostileValues } from './hostile-values';
import { benchManySources } from './many-sources';
import { benchOpenOperations } from './open-operations';
import { benchPgBossDashboard } from './pg-boss-dashboard';
import { benchCausesAndDryRun, benchHealth, benchPaging, benchTabs } from './reads';
import { buildReferenceTable, connectTo } from './reference-table';
import { benchRepairs } from './repairs';
import { printHead } from './report';
import { benchGroupReplay, benchPaceUnderSearches } from './runs-in-a-fleet';
import { benchLargeTable, benchMemory } from './scale';
import { benchWrites } from './writes';

const options = {
  rows: { type: 'string', default: '5000000' },
  runs: { type: 'string', default: '3' },
  only: { type: 'string' },
  'peer-node': { type: 'string' },
};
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

async function benchReferenceTable(server) {
  const table = await buildReferenceTable(server, rows);
  if (wants('reads')) await benchHealth(table);
  if (wants('reads') || wants('tabs'))
    await withConsole(table.source, async (app) => {
      if (wants('tabs')) await benchTabs(table, app);
      if (wants('reads')) for (const bench of [benchPaging, benchCausesAndDryRun]) await bench(table, app);
    });
  if (wants('writes')) await benchWrites(table, Number(values.runs), values.only);
  if (wants('floors')) await benchFloors(server, table, Number(values.runs), values.only);
  if (wants('memory'))
    await benchMemory(table, await buildReferenceTable(server, rows / 10), Number(values.runs));
  if (positionals.includes('large'))
    await benchLargeTable(server, table, await buildReferenceTable(server, rows * 10));
}

const server = await startPostgresServer(settings);
const scratch = scratchFolder();
Object.assign(process.env, { TEST_POSTGRES_URL: server.url, TEST_SCRATCH: scratch });
try {
  await connectTo(server, 'postgres').unsafe(
    'create extension pg_stat_statements; create role console login',
  );
  printHead();
  if (['reads', 'tabs', 'writes', 'floors', 'memory', 'large'].some(wants)) await benchReferenceTable(server);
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
