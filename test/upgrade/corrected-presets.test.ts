import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createLibraryTables } from '@/test/presets/cases';
import { firstTokens } from '@/test/support/browser-session';
import { runCommand, startCommand, writeConfig } from '@/test/support/console-process';
import { createDatabase } from '@/test/support/database';
import { builtReleases } from './support/releases';
import { operationsBy, succeeding } from './support/use-release';

const retention = { keep: '1m', keepDead: '1m', cron: null };
const sources = {
  cap: { preset: 'cap' },
  capKept: {
    preset: 'cap',
    retention,
    columns: { finishedAt: '"Added"' },
    inboxes: { billing: { table: 'cap.received', messageId: '"Id"', keep: '7d', every: '1h' } },
  },
  wolverine: { preset: 'wolverine' },
  // A policy needs sent rows, and Wolverine keeps none.
  wolverineKept: {
    preset: 'wolverine',
    states: { sent: false },
    columns: { finishedAt: 'deliver_by' },
    retention,
  },
  modulith: { preset: 'spring-modulith' },
  watermill: { preset: 'watermill', with: { topic: 'orders', adapter: 'queue' }, tables: 'watermill-queue' },
  symfony: { preset: 'symfony-messenger' },
  masstransit: { preset: 'masstransit' },
  gruelbox: { preset: 'gruelbox' },
};

const comparison = { inboxes: [{ unconsumed: { value: 2 } }] };

/** Each is requested under the release. The last item is how many rows it changes. */
const kept = [
  ['cap', 'replay', { state: 'dead' }, 4],
  ['wolverine', 'replay', { state: 'inFlight' }, 1],
  ['wolverine', 'discard', { state: 'retrying' }, 2],
  ['modulith', 'discard', { state: 'dead' }, 4],
  ['watermill', 'replay', { state: 'sent' }, 2],
  ['symfony', 'replay', { state: 'dead' }, 4],
  ['masstransit', 'discard', { state: 'pending' }, 3],
  ['gruelbox', 'replay', { state: 'dead' }, 4],
];

// The tests of a release run in order, on the one store.
describe.each(builtReleases)("approvals of the release $name, under today's presets", ({ command }) => {
  const databases = {};
  let server, args, operator, approver, steps, requests, pausedPurge, voided;
  const findingsOf = async (source) =>
    (await operator('GET', `/sources/${source}`)).findings.filter(({ code }) => code === 'approval-voided');

  beforeAll(async () => {
    const settings = {};
    for (const [name, { tables, ...source }] of Object.entries(sources)) {
      databases[name] = await createLibraryTables({ tables: tables ?? source.preset });
      settings[name] = { url: databases[name].url, writable: true, ...source };
    }
    ({ args } = await writeConfig(settings, { store: (await createDatabase()).url }));
    server = await startCommand(['serve', ...args], { command });
    const tokens = await firstTokens(server, 'operator', 'approver');
    [operator, approver] = [tokens.operator, tokens.approver].map((token) => succeeding(server.api(token)));
    steps = operationsBy(operator, approver);

    requests = await Promise.all(
      kept.map(async ([source, kind, select]) => steps.submit(await steps.dryRun(source, kind, select))),
    );
    pausedPurge = await steps.runAndPause('modulith', 'purge', { olderThan: '1ms' });
    voided = {
      // It would also take the message that CAP has queued.
      cap: await steps.submit(await steps.dryRun('cap', 'discard', { state: 'pending' })),
      // It would go on marking dead letters.
      wolverine: await steps.runAndPause('wolverine', 'replay', { state: 'dead' }),
    };
    for (const { source, policy } of (await operator('GET', '/retention')).items)
      if (policy) await approver('POST', `/sources/${source}/retention/approve`, { hash: policy.hash });

    await steps.until('/sources/capKept/reconciliation', comparison);

    await server.stop();
    // With the inbox gone, a comparison that today's build shows can only be the release's.
    await databases.capKept.sql`drop table cap.received`;
    server = await startCommand(['serve', ...args], { port: Number(new URL(server.url).port) });
  }, 180_000);
  afterAll(() => server?.stop());

  test('those whose rows or statements changed are void, and each raises a finding', async () => {
    const statusReason = expect.stringContaining("An upgrade corrected the source's preset");
    await steps.until(`/operations/${voided.cap.id}`, { status: 'expired', statusReason });
    await steps.until(`/operations/${voided.wolverine.id}`, {
      status: 'failed',
      statusReason,
      counts: { applied: 1 },
    });

    for (const source of Object.keys(sources))
      expect(await findingsOf(source), source).toMatchObject(
        voided[source] ? [{ severity: 'warning', link: { path: `/operations/${voided[source].id}` } }] : [],
      );
  });

  test('a finding goes once its operation is acknowledged', async () => {
    for (const [source, { id }] of Object.entries(voided)) {
      await operator('POST', `/operations/${id}/acknowledge`, {});
      expect(await findingsOf(source)).toEqual([]);
    }
  });

  test('the other requests and runs finish with their rows applied', async () => {
    await approver('POST', `/operations/${pausedPurge.id}/pace`, { rowsPerSecond: null });
    await operator('POST', `/operations/${pausedPurge.id}/resume`, {});
    expect((await steps.reach(pausedPurge, 'completed')).counts).toMatchObject({ applied: 2 });

    for (const [index, request] of requests.entries()) {
      const { counts } = await steps.reach(await steps.approve(request), 'completed');
      expect(counts, kept[index].join()).toMatchObject({ applied: kept[index].at(-1), skipped: 0 });
    }
  });

  test('a comparison with an inbox is kept', async () => {
    expect(await operator('GET', '/sources/capKept/reconciliation')).toMatchObject(comparison);
  });

  test('the policies run with no new approval', async () => {
    for (const source of ['capKept', 'wolverineKept'])
      expect(await runCommand(['purge', 'run', source, ...args]), source).toMatchObject({ code: 0 });

    const statuses = await databases.capKept
      .sql`select distinct "StatusName" from cap.published order by 1`.values();
    expect(statuses.flat()).toEqual(['Delayed', 'Failed', 'Queued', 'Scheduled']);
    expect(await databases.capKept.sql`select from cap.published where "Retries" >= 50`).toHaveLength(0);
    expect(await databases.wolverineKept.sql`select from wolverine.wolverine_dead_letters`).toHaveLength(0);
  });
});
