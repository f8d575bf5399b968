import { beforeAll, test, vi } from 'vitest';
import { discoverSources } from '@/core/attach/discover-sources';
import { createDatabase } from '@/test/support/database';
import { startOperatedConsole } from '@/test/support/operated-console';
import { startPostgresServer } from '@/test/support/server';
import { graphileWorker } from './graphile-worker';
import { pgBoss } from './pg-boss';
import { pgTransactionalOutbox } from './pg-transactional-outbox';

const libraries = [
  {
    name: 'pg-boss',
    start: pgBoss,
    parameters: { version: '10', queue: 'order-mail' },
    cause: 'broker is down',
  },
  { name: 'graphile-worker', start: graphileWorker, cause: 'broker is down' },
  {
    name: 'pg-transactional-outbox-polling',
    start: pgTransactionalOutbox('polling'),
    parameters: { mode: 'polling' },
  },
  { name: 'pg-transactional-outbox-wal', start: pgTransactionalOutbox('wal'), parameters: { mode: 'wal' } },
];
const patience = { timeout: 30_000, interval: 50 };

/** An application whose broker refuses the first five orders until it is mended. */
async function startApplication({ start }, serverUrl) {
  const database = await createDatabase('', serverUrl);
  const application = { delivered: [], isMended: false };
  const relay = await start(database, (order) => {
    if (order <= 5 && !application.isMended) throw new Error('broker is down');
    application.delivered.push(order);
  });
  const [{ settings }, ...others] = (await discoverSources(database.url)).sources;
  const [{ version }] = await database.sql`select current_setting('server_version_num')::int as version`;
  return Object.assign(application, {
    serverVersion: version,
    relay,
    others,
    source: { url: database.url, writable: true, ...settings },
  });
}

const applications = {};
let dashboard;
beforeAll(async () => {
  // A server of its own: making a replication slot waits for every open transaction on the server.
  const server = await startPostgresServer();
  for (const library of libraries) applications[library.name] = await startApplication(library, server.url);
  dashboard = await startOperatedConsole(
    Object.fromEntries(Object.entries(applications).map(([name, { source }]) => [name, source])),
  );
  return async () => {
    await dashboard.stop();
    for (const { relay } of Object.values(applications)) await relay.close();
    await server.remove();
  };
}, 120_000);

test.concurrent.for(libraries)(
  '$name fails messages, and after a replay delivers each once',
  { timeout: 120_000 },
  async ({ name, parameters, cause }, { expect, onTestFinished, skip }) => {
    const application = applications[name];
    const { relay, delivered } = application;
    expect(application.source.with).toEqual(parameters);
    expect(application.others).toEqual([]);
    const settle = (figures) =>
      vi.waitFor(async () => expect(await relay.figures()).toEqual(figures), patience);
    // Where the relay reads the log, the backlog is its slot's lag, and the open rows are a figure of their own.
    const isWal = parameters?.mode === 'wal';
    skip(isWal && application.serverVersion < 140000, "Its replication client's options need PostgreSQL 14");
    async function expectSameFigures() {
      const { backlog, dead } = await relay.figures();
      await dashboard.expectFigures(name, isWal ? { pending: backlog, dead } : { backlog, dead });
    }
    const expectSlot = (active) =>
      vi.waitFor(async () => {
        const { wal } = await dashboard.get(`/sources/${name}`);
        expect(wal?.slots).toEqual(isWal ? [expect.objectContaining({ name: 'orders', active })] : undefined);
        if (isWal && !active) expect(wal.lagBytes.value).toBeGreaterThan(0);
      }, patience);

    for (const order of [1, 2, 3, 4, 5, 6, 7, 8]) await relay.send(order);
    const stop = await relay.work();
    await settle({ backlog: 0, dead: 5 });
    await expectSameFigures();
    await expectSlot(true);
    await stop();
    for (const order of [9, 10]) await relay.send(order);
    await settle({ backlog: 2, dead: 5 });
    await expectSameFigures();
    await expectSlot(false);
    if (cause)
      expect((await dashboard.get(`/sources/${name}/causes`)).items).toMatchObject([
        { template: cause, count: 5 },
      ]);

    const { checks } = await dashboard.get(`/sources/${name}/doctor`);
    expect(checks.filter(({ severity }) => severity === 'error')).toEqual([]);

    // Old enough for the library's maintenance, which gets its turn before any worker does.
    await relay.ageDeadRows();
    const replay = await dashboard.operate(name, 'replay', { state: 'dead' });
    expect(replay.counts).toEqual({ selected: 5, applied: 5, skipped: 0, unknown: 0 });
    await relay.maintain();
    application.isMended = true;
    onTestFinished(await relay.work());

    await settle({ backlog: 0, dead: 0 });
    // A second delivery would come before this later message.
    await relay.send(11);
    await settle({ backlog: 0, dead: 0 });
    expect(delivered.toSorted((a, b) => a - b)).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]);
    await expectSameFigures();
    await expectSlot(true);
  },
);
