import { getTableColumns, gt } from 'drizzle-orm';
import type { Silence } from '@/contract/api/alerts';
import type { Context } from '@/core/context';
import { type Condition, silences } from '@/db/schema/alerts';
import { sourceNameOf } from '@/db/schema/sources';

export function describeSilence({
  sourceId,
  ...silence
}: typeof silences.$inferSelect & { source: string }): Silence {
  return { ...silence, until: silence.until.toISOString() };
}

export async function readSilences({ store, now }: Context): Promise<Silence[]> {
  return (
    await store
      .select({ ...getTableColumns(silences), source: sourceNameOf(silences.sourceId) })
      .from(silences)
      .where(gt(silences.until, now()))
      .orderBy(silences.until)
  ).map(describeSilence);
}

/** Only rules can be silenced. An approval request, a paused run or an emergency override always needs a person. */
export function isSilenced({ kind, source, rule }: Condition, active: Silence[]): boolean {
  return (
    kind === 'alert' && active.some((silence) => silence.source === source && (silence.rule ?? rule) === rule)
  );
}
