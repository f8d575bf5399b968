import { gunzipSync } from 'node:zlib';
import { afterAll, expect, test } from 'vitest';
import { startPostgresServer } from '@/test/support/server';
import { checkAllApplied, checkInvariants } from './support/invariants';
import { sharedRig } from './support/shared-rig';

const servers = {};
afterAll(() => Promise.all(Object.values(servers).map((server) => server.remove())));
const rig = sharedRig(async () => {
  // These servers lose any recent commit that the console does not itself ask them to keep.
  const forgetful = [
    'synchronous_commit=off',
    'wal_writer_delay=10s',
    'bgwriter_lru_maxpages=0',
    'autovacuum=off',
  ];
  [servers.source, servers.store] = await Promise.all([1, 2].map(() => startPostgresServer(forgetful)));
  return { sourceServer: servers.source, storeServer: servers.store };
});

test.each([
  ['source', 'its rows are changed'],
  ['source', 'its record is committed'],
  ['source', 'its commit is on its way'],
  ['source', 'it is committed'],
  ['source', 'it is confirmed'],
  ['store', 'the commit of its record is on its way'],
  ['store', 'its record is committed'],
  ['store', 'it is committed'],
  ['store', 'it is confirmed'],
])("the console outlives an immediate stop of the %s's server when %s", async (server, step) => {
  const [runner] = rig.live();
  const operations = await rig.prepare();
  const held = await rig.runTo(operations, step);

  await servers[server].stop();
  held.release();
  await servers[server].start();

  await checkAllApplied(rig, operations);
  expect(rig.live()).toEqual([runner]);
});

test("a lost batch is not counted when the crashed server gives its transaction id to the rows' owner", async () => {
  const operations = await rig.prepare();
  await rig.relay.stop();
  // Without its WAL writer, the server has no trace on disk of a transaction that has not committed.
  const [walWriter] = await rig.source`select pid from pg_stat_activity where backend_type = 'walwriter'`;
  process.kill(walWriter.pid, 'SIGSTOP');
  const held = await rig.runTo(operations, 'its commit is on its way');
  await rig.kill();
  const stopped = servers.source.stop();
  process.kill(walWriter.pid, 'SIGKILL');
  await stopped;
  held.cut();
  await servers.source.start();

  const [{ record }] = await rig.store`
    select record from batches join operations on operations.id = operation_id
    where batches.status = 'unconfirmed' and source = 'by_set'`;
  const { ids, newVersions } = JSON.parse(gunzipSync(record)).rows;
  const lostId = Number(newVersions[0]);
  const nextId = async () =>
    (await rig.source`select txid_snapshot_xmax(txid_current_snapshot())::int as id`)[0].id;
  while ((await nextId()) < lostId) await rig.source`select txid_current()`;
  const edited = await rig.source.unsafe(
    `update by_set.outbox set headers = '{}' where id in (${ids}) returning xmin::text`,
  );
  expect(Number(edited[0].xmin)).toBe(lostId);
  await rig.start();

  expect(await checkInvariants(rig, operations)).toContainEqual(
    expect.objectContaining({ source: 'by_set', unknown: ids.length }),
  );
});
