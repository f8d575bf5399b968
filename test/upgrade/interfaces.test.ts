import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startCommand, tokenFor, writeConfig } from '@/test/support/console-process';
import { createDatabase } from '@/test/support/database';
import { createOrders, dead, ordersMapping } from '@/test/support/orders';
import { breakingChanges } from './support/breaking-changes';
import { metricsOf, readCommands, routesOf, settingsOf } from './support/interfaces';
import { builtReleases } from './support/releases';

const sampling = { interval: '500ms', budget: 1 };

/** A metric is reported only while its figure is known, so these sources have every figure between them. */
async function createSources() {
  const [orders, slow] = await Promise.all([createOrders({ sampling }), createOrders()]);
  await orders.add(2, dead);
  await orders.add(2, { attempt_count: 1 });
  await orders.sql`select pg_create_logical_replication_slot(${orders.name}, 'test_decoding')`;
  await slow.add(5000, dead);
  await slow.sql`create function slowly(value text) returns text language sql as 'select value from pg_sleep(0.001)'`;
  return {
    deliverOne: () => orders.add(1, { status: "'sent'", published_at: 'now()' }),
    settings: {
      orders: orders.source,
      wal: { ...orders.source, relay: { reads: 'wal', slot: orders.name } },
      // Counting these dead rows times out, which leaves a lower bound.
      slow: {
        ...slow.source,
        states: { ...ordersMapping.states, dead: "slowly(status) = 'dead'" },
        sampling: { ...sampling, timeout: '500ms', boundedRows: 5 },
      },
    },
  };
}

describe.each(builtReleases)('what the release $name offered is still there', ({ command, metricCount }) => {
  const servers = [];
  let sources, released, today;

  async function start(build) {
    const { args } = await writeConfig(sources.settings, { store: (await createDatabase()).url });
    const token = await tokenFor(args, 'viewer', undefined, { command: build });
    const server = await startCommand(['serve', ...args], { command: build });
    servers.push(server);
    return async (route) => (await server.api(token)('GET', route)).body;
  }
  beforeAll(async () => {
    sources = await createSources();
    [released, today] = await Promise.all([start(command), start(undefined)]);
  });
  afterAll(() => Promise.all(servers.map((server) => server.stop())));

  test('routes', async () => {
    const [before, now] = await Promise.all([released, today].map((get) => get('/openapi.json')));
    expect(breakingChanges(routesOf(before), routesOf(now))).toEqual([]);

    delete now.paths['/operations/{id}/pause'];
    delete now.paths['/operations'].post.requestBody.content['application/json'].schema.properties.archive;
    expect(breakingChanges(routesOf(before), routesOf(now))).toEqual([
      'POST /operations input > body application/json > archive is gone',
      'POST /operations/{id}/pause is gone',
    ]);
  });

  test('settings', async () => {
    const [before, now] = await Promise.all([released, today].map((get) => get('/config.schema.json')));
    expect(breakingChanges(settingsOf(before), settingsOf(now))).toEqual([]);

    delete now.properties.sources.additionalProperties.properties.pace.properties.canary;
    expect(breakingChanges(settingsOf(before), settingsOf(now))).toEqual([
      'The config input > sources > * > pace > canary is gone',
    ]);
  });

  test('commands and flags', async () => {
    const [before, now] = await Promise.all([readCommands(command), readCommands()]);
    expect(breakingChanges(before, now)).toEqual([]);

    delete now['outbox-console token create'].input.properties['--expires-in'];
    expect(breakingChanges(before, now)).toEqual([
      'outbox-console token create input > --expires-in is gone',
    ]);
  });

  test('metrics', async () => {
    const scrape = async (get) => (await sources.deliverOne(), metricsOf(await get('/metrics')));
    const patience = { interval: 500 };
    let before;
    await expect
      .poll(async () => Object.keys((before = await scrape(released))), patience)
      .toHaveLength(metricCount);

    await expect.poll(async () => breakingChanges(before, await scrape(today)), patience).toEqual([]);
  });
});
