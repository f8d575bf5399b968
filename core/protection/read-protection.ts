import { and, eq, inArray } from 'drizzle-orm';
import { ConsoleError } from '@/contract/errors';
import type { Selection } from '@/contract/operation';
import type { Context } from '@/core/context';
import { readSubjects } from '@/core/reconciliation/readings';
import type { Source } from '@/core/sources/source';
import { unconsumedMessages } from '@/db/schema/reconciliation';
import type { Protection } from '@/outbox/changes';
import { readHolds } from './holds';

/** What a purge with this selection must keep, as the store has it now. */
export async function readProtection(
  context: Context,
  source: Source,
  { keepUnconsumed }: Pick<Selection, 'keepUnconsumed'>,
): Promise<Protection> {
  const holds = (await readHolds(context, source.id)).map(({ filter }) => filter);
  if (!keepUnconsumed) return { holds };
  // Read before the ids: a later reading can only have added to them.
  const { inboxes } = await readSubjects(context, [source]);
  const [comparedThrough] = inboxes.map(({ reading }) => reading?.result?.through ?? '-infinity').sort();
  if (!comparedThrough)
    throw new ConsoleError('not-supported', '`keepUnconsumed` needs the source to name its `inboxes`.');
  const comparedFrom =
    inboxes
      .flatMap(({ reading }) => reading?.result?.from ?? [])
      .sort()
      .at(-1) ?? null;
  const ofInboxes = and(
    eq(unconsumedMessages.sourceId, source.id),
    inArray(
      unconsumedMessages.inbox,
      inboxes.map(({ name }) => name),
    ),
  );
  const rows = await context.store
    .selectDistinct({ id: unconsumedMessages.id })
    .from(unconsumedMessages)
    .where(ofInboxes);
  return { holds, unconsumed: { comparedFrom, comparedThrough, ids: rows.map(({ id }) => id) } };
}
