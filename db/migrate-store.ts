import { createRequire } from 'node:module';
import path from 'node:path';
import { readMigrationFiles } from 'drizzle-orm/migrator';
import { drizzle } from 'drizzle-orm/postgres-js';
import { migrate } from 'drizzle-orm/postgres-js/migrator';
import type postgres from 'postgres';
import { refuseIfOlderReplicasRun } from './older-replicas';

const migrationLock = 7_200;

function knownMigrations(): { migrationsFolder: string; newestKnown: number } {
  const packageFile = createRequire(import.meta.url).resolve('outbox-console/package.json');
  const migrationsFolder = path.join(path.dirname(packageFile), 'drizzle');
  return {
    migrationsFolder,
    newestKnown: readMigrationFiles({ migrationsFolder }).at(-1)?.folderMillis ?? 0,
  };
}

/** Null for an empty store. */
async function newestApplied(client: postgres.Sql | postgres.TransactionSql): Promise<number | null> {
  const [ours] = await client`select where to_regclass('drizzle.__drizzle_migrations') is not null`;
  if (!ours) return null;
  const [newest] = await client<{ at: number | null }[]>`
    select max(created_at)::float8 as at from drizzle.__drizzle_migrations`;
  return newest?.at ?? null;
}

/** For a command that must leave the store as it is. */
export async function checkMigrated(client: postgres.Sql): Promise<void> {
  const applied = await newestApplied(client);
  if (applied === null) throw new Error('no console has been started on it yet');
  if (applied !== knownMigrations().newestKnown)
    throw new Error('it belongs to another release of outbox-console. Use the release that is deployed');
}

/** Replicas that start together migrate once. The lock ends with its transaction, so no pooler can keep it. */
export async function migrateStore(client: postgres.Sql, schema: string | undefined): Promise<void> {
  const { migrationsFolder, newestKnown } = knownMigrations();
  await client.begin('isolation level read committed', async (session) => {
    if (schema) await session`select set_config('search_path', ${schema}::text, true)`;
    await session`select pg_advisory_xact_lock(${migrationLock}::bigint)`;
    const applied = await newestApplied(session);
    if (applied !== null && applied < newestKnown) await refuseIfOlderReplicasRun(session);
    await migrate(drizzle({ client: { ...client, ...session } as unknown as postgres.Sql }), {
      migrationsFolder,
    });
    const newer =
      await session`select from drizzle.__drizzle_migrations where created_at > ${newestKnown}::bigint`;
    if (newer.length > 0)
      throw new Error('a newer release of outbox-console has migrated it. Run that release or a later one');
  });
}
