import { and, between, eq, getTableColumns, gt, gte, isNull, lt, not, or, type SQL, sql } from 'drizzle-orm';
import type { AuditEntry, AuditFilter } from '@/contract/api/audit';
import { type Actor, visibleSources } from '@/core/context';
import { auditEntries } from '@/db/schema/audit';
import { isSourceNamed, sourceIdOf } from '@/db/schema/sources';
import type { Store } from '@/db/store';
import { type StoredTexts, textsOfEntry, withTexts } from './texts';

export type StoredEntry = typeof auditEntries.$inferSelect & { texts: StoredTexts | null };

export const entryColumns = { ...getTableColumns(auditEntries), texts: textsOfEntry };

const sourceOfEntry = sql`coalesce(${auditEntries.sourceId}, ${auditEntries.source})`;

/** A role that is limited to some sources sees their entries, and the person's own sign-ins. */
function visibleTo(reader: Actor): SQL | undefined {
  const visible = visibleSources(reader);
  if (reader.type !== 'user' || !visible) return undefined;
  return or(
    isSourceNamed(sourceOfEntry, visible),
    and(
      isNull(auditEntries.source),
      eq(auditEntries.actor, reader.email),
      sql`starts_with(${auditEntries.action}, 'session.')`,
    ),
  );
}

/** `name` is a whole action, or its subject alone. */
function hasAction(name: string): SQL {
  return sql`(${auditEntries.action} = ${name} or starts_with(${auditEntries.action}, ${`${name}.`}))`;
}

/** Written as a range of ids, so that the index on `operation` finds them. */
function operationStartsWith(start: string): SQL {
  const digits = start.replaceAll('-', '');
  return between(auditEntries.operation, digits.padEnd(32, '0'), digits.padEnd(32, 'f'));
}

export function matching(reader: Actor, filter: AuditFilter): SQL | undefined {
  const { actor, action, except, source, operation, from, to } = filter;
  return and(
    visibleTo(reader),
    actor ? sql`strpos(${auditEntries.actor}, ${actor.toLowerCase()}) > 0` : undefined,
    action ? hasAction(action) : undefined,
    ...(except?.split(',') ?? []).map((name) => not(hasAction(name.trim()))),
    source ? or(eq(sourceOfEntry, sourceIdOf(source)), isSourceNamed(sourceOfEntry, [source])) : undefined,
    operation ? operationStartsWith(operation) : undefined,
    from ? gte(auditEntries.at, new Date(from)) : undefined,
    to ? lt(auditEntries.at, new Date(to)) : undefined,
  );
}

/** Oldest first, a page at a time, so that memory stays flat. */
export async function* pagesOfEntries(store: Store, where?: SQL): AsyncIterable<StoredEntry[]> {
  for (let after = Number.MIN_SAFE_INTEGER; ;) {
    const page = await store
      .select(entryColumns)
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

export function presentEntry({
  sequence,
  at,
  mac,
  sourceId,
  detail,
  texts,
  ...entry
}: StoredEntry): AuditEntry {
  return { sequence, at: at.toISOString(), ...entry, ...withTexts(entry.reason, detail, texts) };
}

/** An entry's signature depends on all earlier entries, so a saved head can later verify the log up to that entry. */
export function headAt({ sequence, mac }: StoredEntry): string {
  return `${sequence}:${mac}`;
}
