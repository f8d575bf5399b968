import type { CheckSettings, InboxSettings } from '@/contract/config/reconciliation';
import type { Transaction } from '@/outbox/postgres/connection';
import type { SourceDatabase } from '@/outbox/postgres/source-database';

/** A read-only transaction on the database of an inbox or a check. They are read seldom, so no connection is kept. */
export async function readElsewhere<T>(
  { settings, connect }: SourceDatabase,
  { url, timezone }: InboxSettings | CheckSettings,
  work: (transaction: Transaction) => Promise<T>,
): Promise<T> {
  const connection = connect({
    url: url ?? settings.url,
    timezone: timezone ?? settings.timezone,
    rowSecurity: settings.rowSecurity,
  });
  try {
    return await connection.read(work, { statementMs: settings.sampling.timeout });
  } finally {
    await connection.close();
  }
}
