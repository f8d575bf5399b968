import { eq } from 'drizzle-orm';
import { type Context, requireSource } from '@/core/context';
import { maskerFor } from '@/core/masking/masker';
import { lockName } from '@/db/advisory-lock';
import { holds } from '@/db/schema/retention';

export type StoredHold = typeof holds.$inferSelect;

export function readHolds({ store }: Context, source: string): Promise<StoredHold[]> {
  return store.select().from(holds).where(eq(holds.source, source)).orderBy(holds.placedAt, holds.id);
}

/** The holds in force, of which no new one can be placed until the transaction ends. */
export async function lockHolds(context: Context, source: string): Promise<StoredHold[]> {
  await lockName(context.store, `holds ${source}`);
  return readHolds(context, source);
}

/** An aggregate can be a person's address, and the audit log is kept for ever. */
export function auditDetailOf(context: Context, { id, source, filter }: StoredHold): Record<string, unknown> {
  return {
    hold: id,
    ...filter,
    aggregate: maskerFor(requireSource(context, source).settings).field('aggregate', filter.aggregate),
  };
}
