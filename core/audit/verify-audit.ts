import { gt } from 'drizzle-orm';
import { auditEndpoints, type AuditVerification } from '@/contract/api/audit';
import { defineAction } from '@/core/action';
import { auditEntries, auditHead } from '@/db/schema/audit';
import type { Store } from '@/db/store';
import { firstLink, linkAfter, macOf } from './chain';

async function* entriesInOrder(store: Store): AsyncIterable<typeof auditEntries.$inferSelect> {
  for (let after = Number.MIN_SAFE_INTEGER; ;) {
    const page = await store
      .select()
      .from(auditEntries)
      .where(gt(auditEntries.sequence, after))
      .orderBy(auditEntries.sequence)
      .limit(2000);
    yield* page;
    const last = page.at(-1);
    if (!last) return;
    after = last.sequence;
  }
}

async function walkChain(store: Store, secret: string): Promise<AuditVerification> {
  let entries = 0;
  let link = firstLink;
  const brokenAt = (problem: string): AuditVerification => ({
    entries,
    broken: { sequence: entries + 1, problem },
  });
  for await (const entry of entriesInOrder(store)) {
    if (entry.sequence > entries + 1) return brokenAt('is missing: it was removed or renumbered');
    if (entry.mac !== macOf(secret, link, entry))
      return brokenAt(
        'does not match its signature: it was altered or reordered, or signed with another secret',
      );
    entries += 1;
    link = linkAfter(secret, entry.mac);
  }
  const [head] = await store.select().from(auditHead);
  if (head?.sequence !== entries || head.link !== link)
    return brokenAt('is missing: the end of the log was removed');
  return { entries, broken: null };
}

export const verifyAudit = defineAction(auditEndpoints.verifyAudit, ({ store, secret }) =>
  // One snapshot, so that entries written meanwhile do not look like a mismatch with the head.
  store.transaction((snapshot) => walkChain(snapshot, secret), {
    isolationLevel: 'repeatable read',
    accessMode: 'read only',
  }),
);
