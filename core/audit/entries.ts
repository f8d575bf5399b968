import { and, eq, gt, gte, isNull, lt, or, type SQL, sql } from 'drizzle-orm';
import type { AuditEntry, AuditFilter } from '@/contract/api/audit';
import type { Actor } from '@/core/context';
import { auditEntries } from '@/db/schema/audit';
import { isSourceNamed, sourceIdOf } from '@/db/schema/sources';
import type { Store } from '@/db/store';

export type StoredEntry = typeof auditEntries.$inferSelect;

const sourceOfEntry = sql`coalesce(${auditEntries.sourceId}, ${auditEntries.source})`;

/** A role that is limited to some sources sees their entries, and the person's own sign-ins. */
function visibleTo(reader: Actor): SQL | undefined {
  if (reader.type !== 'user' || !reader.sources) return undefined;
  return or(
    isSourceNamed(sourceOfEntry, reader.sources),
    and(
      isNull(auditEntries.source),
      eq(auditEntries.actor, reader.email),
      sql`starts_with(${auditEntries.action}, 'session.')`,
    ),
  );
}

export function matching(reader: Actor, filter: AuditFilter): SQL | undefined {
  const { actor, action, source, operation, from, to } = filter;
  return and(
    visibleTo(reader),
    actor ? sql`strpos(${auditEntries.actor}, ${actor.toLowerCase()}) > 0` : undefined,
    action
      ? or(eq(auditEntries.action, action), sql`starts_with(${auditEntries.action}, ${`${action}.`})`)
      : undefined,
    source ? eq(sourceOfEntry, sourceIdOf(source)) : undefined,
    operation ? eq(auditEntries.operation, operation) : undefined,
    from ? gte(auditEntries.at, new Date(from)) : undefined,
    to ? lt(auditEntries.at, new Date(to)) : undefined,
  );
}

/** Oldest first, a page at a time, so that memory stays flat. */
export async function* pagesOfEntries(store: Store, where?: SQL): AsyncIterable<StoredEntry[]> {
  for (let after = Number.MIN_SAFE_INTEGER; ;) {
    const page = await store
      .select()
      .from(auditEntries)
      .where(and(gt(auditEntries.sequence, after), where))
      .orderBy(auditEntries.sequence)
      .limit(2000);
    const last = page.at(-1);
    if (!last) return;
    yield page;
    after = last.sequence;
  }
}

export function presentEntry({ sequence, at, mac, sourceId, detail, ...entry }: StoredEntry): AuditEntry {
  return { sequence, at: at.toISOString(), ...entry, detail: JSON.parse(detail) as Record<string, unknown> };
}

/** An entry's signature depends on all earlier entries, so a saved head can later verify the log up to that entry. */
export function headAt({ sequence, mac }: StoredEntry): string {
  return `${sequence}:${mac}`;
}
