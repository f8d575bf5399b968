import { eq } from 'drizzle-orm';
import type { Context } from '@/core/context';
import { maskerFor } from '@/core/masking/masker';
import type { Source } from '@/core/sources/source';
import { lockName } from '@/db/advisory-lock';
import { holds } from '@/db/schema/retention';
import type { SourceId } from '@/db/schema/sources';

export type StoredHold = typeof holds.$inferSelect;

export function readHolds({ store }: Context, sourceId: SourceId): Promise<StoredHold[]> {
  return store.select().from(holds).where(eq(holds.sourceId, sourceId)).orderBy(holds.placedAt, holds.id);
}

/** The holds in force, of which no new one can be placed until the transaction ends. */
export async function lockHolds(context: Context, sourceId: SourceId): Promise<StoredHold[]> {
  await lockName(context.store, `holds ${sourceId}`);
  return readHolds(context, sourceId);
}

/** An aggregate can be a person's address, and the audit log is kept for ever. */
export function auditDetailOf({ settings }: Source, { id, filter }: StoredHold): Record<string, unknown> {
  return {
    hold: id,
    ...filter,
    aggregate: maskerFor(settings).field('aggregate', filter.aggregate),
  };
}
