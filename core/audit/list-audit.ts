import { and, desc, lt } from 'drizzle-orm';
import { auditEndpoints } from '@/contract/api/audit';
import { defineAction } from '@/core/action';
import { auditEntries } from '@/db/schema/audit';
import { entryColumns, matching, presentEntry } from './entries';

export const listAudit = defineAction(auditEndpoints.listAudit, async ({ store, actor }, input) => {
  const { limit, cursor, ...filter } = input;
  const rows = await store
    .select(entryColumns)
    .from(auditEntries)
    .where(and(matching(actor, filter), cursor ? lt(auditEntries.sequence, Number(cursor)) : undefined))
    .orderBy(desc(auditEntries.sequence))
    .limit(limit + 1);
  const items = rows.slice(0, limit).map(presentEntry);
  return { items, nextCursor: rows.length > limit ? String(items.at(-1)?.sequence) : null };
});
