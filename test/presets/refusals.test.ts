// What a preset will not guess, or not do.
import { expect, test } from 'vitest';
import { discoverSources } from '@/core/attach/discover-sources';
import { printConfig } from '@/core/attach/print-config';
import { startOperation } from '@/core/operations/start-operation';
import { createContexts } from '@/test/support/context';
import { dryRun, runOperation } from '@/test/support/operations';
import { createLibraryTables } from './cases';

const start = ({ operator }, kind, select) => startOperation(operator, { source: 'orders', kind, select });

test.for([
  ['no live row', "delete from messenger_messages where queue_name = 'async'"],
  ['two live queues', "update messenger_messages set queue_name = 'mail' where id = 1"],
])('Symfony with %s: init asks for the queue, and nothing is replayed without it', async ([, alter]) => {
  const { url } = await createLibraryTables({ tables: 'symfony-messenger', alter });
  const discovery = await discoverSources(url);
  expect(printConfig(discovery)).toMatch(/## To fill in: The table does not show which queue/);

  const contexts = await createContexts({
    orders: { url, writable: true, ...discovery.sources[0].settings },
  });
  await expect(start(contexts, 'replay', { state: 'dead' })).rejects.toThrow('Set `with.queue`');
});

test('Symfony with no `queue` in its config still replays to "default", and its dry run says so', async () => {
  const { url, sql } = await createLibraryTables({ tables: 'symfony-messenger' });
  const contexts = await createContexts({ orders: { url, writable: true, preset: 'symfony-messenger' } });
  const { preview } = await runOperation(contexts, { select: { state: 'dead' } });
  expect(JSON.stringify(preview.warnings)).toContain('No `with.queue` is set');
  expect(await sql`select from messenger_messages where queue_name = 'default'`).toHaveLength(4);
});

test('NServiceBus: a purge is opted into, and never reaches into the deduplication window', async () => {
  const { url, sql } = await createLibraryTables({
    tables: 'nservicebus',
    alter: `insert into "Sales_OutboxData"
            select days, true, timezone('UTC', now()) - days * interval '1 day', '9', '[]' from unnest(array[6, 8]) days`,
  });
  const orders = { url, writable: true, preset: 'nservicebus', table: '"Sales_OutboxData"' };
  const asItComes = await createContexts({ orders });
  await expect(start(asItComes, 'purge', { olderThan: '7d' })).rejects.toThrow('set `with.purge`');

  const optedIn = { ...orders, with: { purge: true } };
  const contexts = await asItComes.restart({ orders: optedIn });
  for (const select of [{ olderThan: '5d' }, { ids: ['6'] }])
    await expect(start(contexts, 'purge', select)).rejects.toThrow('must be at least 7 days');
  await expect(
    asItComes.restart({ orders: { ...optedIn, retention: { keep: '8d', byType: { a: '1d' } } } }),
  ).rejects.toThrow('retention: must keep every row for at least 7 days');

  await runOperation(contexts, { kind: 'purge', select: { olderThan: '7d' } });
  const left = await sql`select "MessageId" from "Sales_OutboxData" where "MessageId" in ('6', '8')`.values();
  expect(left.flat()).toEqual(['6']);
});

test("MassTransit: a discard's dry run warns that a restore can fail", async () => {
  const { url } = await createLibraryTables({ tables: 'masstransit' });
  const contexts = await createContexts({ orders: { url, writable: true, preset: 'masstransit' } });
  const { preview } = await dryRun(contexts, { kind: 'discard', select: { state: 'pending' } });
  expect(JSON.stringify(preview.warnings)).toContain('A restore can fail on OutboxId');
});

test("Debezium: init says that the Quarkus extension's table has nothing to replay", async () => {
  const { url } = await createLibraryTables({ tables: 'debezium' });
  expect(printConfig(await discoverSources(url)).replace(/\n *## /g, ' ')).toContain(
    'nothing is left to replay',
  );
});

test('River: a unique job whose key is taken is skipped, and the others are replayed', async () => {
  const { url } = await createLibraryTables({
    tables: 'river',
    alter: `update river_job set unique_key = 'a'
            where id in (select min(id) from river_job where state in ('available', 'discarded') group by state)`,
  });
  const contexts = await createContexts({ orders: { url, writable: true, preset: 'river' } });
  const { counts } = await runOperation(contexts, { select: { state: 'dead' } });
  expect(counts).toMatchObject({ applied: 3, skipped: 1 });
});
