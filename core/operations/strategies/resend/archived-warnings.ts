import { isConsoleError } from '@/contract/errors';
import type { PreviewWarning } from '@/contract/operation';
import { countOf } from '@/contract/wording';
import type { MatchedChunk } from '@/core/archive/match-archived';
import type { Context } from '@/core/context';
import { maskerFor } from '@/core/masking/masker';
import type { AskedRow } from '@/core/operations/dry-run/freeze';
import type { StoredOperation } from '@/core/operations/stored-operation';
import { type Gathering, withGathering } from '@/core/operations/strategies/gathering';
import type { Source } from '@/core/sources/source';
import type { RowSelection } from '@/outbox/changes';
import { gatherArchived } from './select-resent-rows';

/** For a resend that takes only the table: what it misses. The search ends after the source's `searchTimeout`. */
export async function archivedWarnings(
  context: Context,
  source: Source,
  { selection: select }: StoredOperation,
  selection: RowSelection,
): Promise<PreviewWarning[]> {
  const deadline = performance.now() + source.settings.searchTimeout;
  const search = { count: 0, chunksLeft: 0, gap: '' };
  async function see({ progress, problem, doubt }: MatchedChunk): Promise<void> {
    search.chunksLeft = progress.left;
    if (problem || doubt) search.gap = 'Part of it could not be searched.';
  }
  const pages = withGathering(context, (gathering: Gathering<AskedRow>) =>
    gatherArchived(context, { source, select, selection, see }, gathering),
  );
  try {
    for await (const rows of pages) {
      search.count += rows.filter(({ leftOut }) => leftOut === null).length;
      if (search.chunksLeft === 0 || performance.now() < deadline) continue;
      search.gap = 'Time ran out before all of it was searched.';
      break;
    }
  } catch (error) {
    if (!isConsoleError(error)) throw error;
    search.gap = `Its search failed. ${maskerFor(source.settings).text(error.message)}`;
  }

  const { count, gap } = search;
  if (count === 0 && !gap) return [];
  const matching = countOf(count, 'more matching message');
  const found = count === 0 ? 'may have more matching messages' : `has ${gap ? 'at least ' : ''}${matching}`;
  const message = `The archive ${found}, which this resend leaves out. ${gap && `${gap} `}To take them too, include the archive (\`select.archived\`).`;
  return [{ code: 'archived', count: count || undefined, message }];
}
