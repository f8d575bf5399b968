import { setTimeout as sleep } from 'node:timers/promises';
import postgres from 'postgres';
import { createOrders, dead } from '@/test/support/orders';
import { startConsole } from './console';
import { report } from './report';

const copiesOfEach = 2499;

/** Half are dry runs and half are requests. They are copied in the store, since making them would take minutes. */
async function openOperations(app) {
  await app.dryRun({ kind: 'replay' });
  await app.submit(await app.dryRun({ kind: 'replay' }), null);
  const store = postgres(app.store, { max: 1 });
  const [{ names }] = await store`
    select string_agg(quote_ident(column_name), ', ') as names from information_schema.columns
     where table_name = 'operations' and column_name not in ('id', 'number') and is_generated = 'NEVER'`;
  await store.unsafe(
    `insert into operations (${names}) select ${names} from operations, generate_series(1, ${copiesOfEach})`,
  );
  while ((await store`select from alerts where condition ->> 'kind' = 'request'`).length <= copiesOfEach)
    await sleep(1000);
  await store.end();
}

export async function benchOpenOperations() {
  const { source, add } = await createOrders();
  await add(10, dead);
  const apps = [await startConsole({ orders: source }), await startConsole({ orders: source })];
  try {
    await openOperations(apps[0]);
    await sleep(20_000);
    const before = apps.map((app) => app.cpuSeconds());
    await sleep(60_000);
    const [many, none] = apps.map((app, index) => ((app.cpuSeconds() - before[index]) / 60) * 100);
    report('Idle share of a core with 5,000 open operations, beside none', '%', many, none, { atMost: 1.5 });
  } finally {
    await Promise.all(apps.map((app) => app.stop()));
  }
}
