import { ConsoleError } from '@/contract/errors';
import type { Selection } from '@/contract/operation';
import type { Context } from '@/core/context';
import { readSubjects } from '@/core/reconciliation/readings';
import { readUnconsumedIds } from '@/core/reconciliation/unconsumed';
import type { Source } from '@/core/sources/source';
import type { Protection } from '@/outbox/changes';
import { readHolds } from './holds';
import { locateForPurge } from './places';

/** What a purge with this selection must keep, as the store has it now. */
export async function readProtection(
  context: Context,
  source: Source,
  { keepUnconsumed }: Pick<Selection, 'keepUnconsumed'>,
): Promise<Protection> {
  await locateForPurge(context, source);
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
  const ids = await readUnconsumedIds(context, inboxes);
  return { holds, unconsumed: { comparedFrom, comparedThrough, ids } };
}
