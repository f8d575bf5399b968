import { addressOf } from '@/outbox/postgres/address';
import { resolveSelection } from '@/outbox/postgres/changes/selection';
import { cutoffOf } from '@/outbox/postgres/dry-run/conditions';
import type { SourceDatabase } from '@/outbox/postgres/source-database';
import type { Reconciliation } from '@/outbox/reconciliation';
import { readConsumed, readOldestConsumed } from './inbox';
import { readElsewhere } from './read-elsewhere';
import { readSelectedRows } from './selected-rows';
import { readSentRows, readStillWanted, readUnexpected } from './sent-rows';
import { readViolations } from './violations';

export function postgresReconciliation(database: SourceDatabase): Reconciliation {
  const servers = new Map<string, string>();
  return {
    serverOf({ url = database.settings.url }) {
      if (!servers.has(url)) servers.set(url, addressOf(url).server);
      return servers.get(url) as string;
    },
    timeAgo: (ms) => database.read((transaction) => cutoffOf(transaction, ms)),
    sentRows: ({ grace, expects }, { from, after, limit, recheck }) =>
      database.read(
        async (transaction, mapping) => {
          const before = await cutoffOf(transaction, grace);
          const rows = await readSentRows(transaction, mapping, { from, after, before }, expects, limit);
          return { before, rows, stillWanted: await readStillWanted(transaction, mapping, recheck) };
        },
        { statementMs: database.settings.sampling.timeout },
      ),
    selectedRows: (inboxes, selection, range) =>
      database.read((transaction, mapping) =>
        readSelectedRows(transaction, inboxes, resolveSelection(mapping, selection), range),
      ),
    readInbox: (inbox, work) =>
      readElsewhere(database, inbox, (transaction) => work((ids) => readConsumed(transaction, inbox, ids))),
    unexpected: async ({ expects }, ids) =>
      expects === undefined
        ? new Set()
        : database.read((transaction, mapping) => readUnexpected(transaction, mapping, expects, ids)),
    oldestConsumed: (inbox) =>
      readElsewhere(database, inbox, (transaction) => readOldestConsumed(transaction, inbox)),
    violations: (check, limit) =>
      readElsewhere(database, check, (transaction) => readViolations(transaction, check.sql, limit)),
  };
}
