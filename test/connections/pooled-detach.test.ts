import { expect, onTestFinished, test } from 'vitest';
import { createContexts } from '@/test/support/context';
import { createDatabase } from '@/test/support/database';
import { runOperation } from '@/test/support/operations';
import { purgeByAge, tablesIn, yearly, yearlySchema } from '@/test/support/partitions';
import { startPgBouncer } from './pgbouncer';

test('behind a pooler a partition is detached plainly, and no session keeps a lock', async () => {
  const { url, sql } = await createDatabase(`${yearlySchema()}
    create table statements (text text);
    create function note() returns event_trigger language plpgsql as 'begin insert into statements values (current_query()); end';
    create event trigger note on ddl_command_end when tag in ('ALTER TABLE') execute function note()`);
  const pgBouncer = await startPgBouncer(url);
  onTestFinished(() => pgBouncer.stop());
  const app = await createContexts({ orders: { url: pgBouncer.url, ...yearly } });

  expect((await runOperation(app, purgeByAge)).counts.applied).toBe(6);
  expect(await tablesIn(sql)).toEqual(['later']);
  expect((await sql`select trim(text) from statements`.values()).flat()).toEqual([
    'alter table public.events detach partition public.y2020',
    'alter table public.events detach partition public.y2021',
  ]);
  expect(
    await sql`select from pg_locks join pg_database on oid = database where locktype = 'advisory' and datname = current_database()`,
  ).toHaveLength(0);
});
