import { and, desc, eq, gte, lt, or, sql } from 'drizzle-orm';
import { auditEndpoints } from '@/contract/api/audit';
import { defineAction } from '@/core/action';
import { auditEntries } from '@/db/schema/audit';

export const listAudit = defineAction(auditEndpoints.listAudit, async ({ store }, input) => {
  const { actor, action, source, operation, from, to, limit, cursor } = input;
  const rows = await store
    .select()
    .from(auditEntries)
    .where(
      and(
        actor ? sql`strpos(${auditEntries.actor}, ${actor.toLowerCase()}) > 0` : undefined,
        action
          ? or(eq(auditEntries.action, action), sql`starts_with(${auditEntries.action}, ${`${action}.`})`)
          : undefined,
        source ? eq(auditEntries.source, source) : undefined,
        operation ? eq(auditEntries.operation, operation) : undefined,
        from ? gte(auditEntries.at, new Date(from)) : undefined,
        to ? lt(auditEntries.at, new Date(to)) : undefined,
        cursor ? lt(auditEntries.sequence, Number(cursor)) : undefined,
      ),
    )
    .orderBy(desc(auditEntries.sequence))
    .limit(limit + 1);
  const items = rows.slice(0, limit).map(({ mac, at, detail, ...entry }) => ({
    ...entry,
    at: at.toISOString(),
    detail: JSON.parse(detail) as Record<string, unknown>,
  }));
  return { items, nextCursor: rows.length > limit ? String(items.at(-1)?.sequence) : null };
});
