import { gt, sql } from 'drizzle-orm';
import { second } from '@/contract/duration';
import type { Context } from '@/core/context';
import { holdLease } from '@/core/leases';
import { repeat } from '@/core/repeat';
import { auditEntries, auditHead } from '@/db/schema/audit';
import { headAt, pagesOfEntries, presentEntry } from './entries';

/**
 * Copies audit entries to the process's log, on one replica at a time. It follows the table instead of the
 * writers, so that it has the command line's entries too, and none that was rolled back.
 */
export async function logAudit(context: Context, signal: AbortSignal): Promise<void> {
  // The config asks for these lines, so LOG_LEVEL does not silence them.
  const log = context.log.child({}, { level: 'info' });
  await repeat(context, second, signal, async () => {
    if (!context.config.audit.log) return;
    const [head] = await context.store.select().from(auditHead);
    const unlogged = gt(auditEntries.sequence, head?.loggedSequence ?? 0);
    for await (const page of pagesOfEntries(context.store, unlogged)) {
      if (signal.aborted || !(await holdLease(context, 'audit-log'))) return;
      for (const entry of page)
        log.info({ audit: { ...presentEntry(entry), head: headAt(entry) } }, 'Audit entry');
      await context.store
        .update(auditHead)
        .set({ loggedSequence: sql`greatest(${auditHead.loggedSequence}, ${page.at(-1)?.sequence})` });
    }
  });
}
