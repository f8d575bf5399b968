import { describeDuration } from '@/contract/duration';
import type { PreviewWarning } from '@/contract/operation';
import { countOf } from '@/contract/wording';
import type { Context } from '@/core/context';
import { type Inbox, readSubjects } from '@/core/reconciliation/readings';
import { readUnconsumedIds } from '@/core/reconciliation/unconsumed';
import type { Source } from '@/core/sources/source';
import type { RowSelection } from '@/outbox/changes';

/** `age` is in milliseconds. */
function forgetfulInboxWarnings(inboxes: Inbox[], age: number): PreviewWarning[] {
  return inboxes.flatMap(({ name, settings: { keep } }): PreviewWarning[] => {
    if (keep === undefined || keep > age) return [];
    const message = `The inbox ${name} keeps messages for only ${describeDuration(keep)}. Rows that it has forgotten cannot be confirmed, and stay. Purge sooner, or have it keep them longer.`;
    return [{ code: 'unconsumed', message }];
  });
}

/** What someone who approves a purge of rows older than `age` should know about the source's inboxes. */
export async function unconsumedWarnings(
  context: Context,
  source: Source,
  selection: RowSelection,
  age = 0,
): Promise<PreviewWarning[]> {
  if (selection.repair !== 'purge' || selection.state !== 'sent') return [];
  const { inboxes } = await readSubjects(context, [source]);
  if (selection.protection?.unconsumed) return forgetfulInboxWarnings(inboxes, age);
  const asked = selection.ids && new Set(selection.ids);
  const compared = inboxes.filter(({ reading }) => reading?.result);
  const ids = (await readUnconsumedIds(context, compared)).filter((id) => !asked || asked.has(id));
  if (ids.length === 0) return [];
  const count = await source.outbox.changes.select({ ...selection, ids }, async (pages) => {
    let selected = 0;
    for await (const page of pages) selected += page.filter(({ leftOut }) => leftOut === null).length;
    return selected;
  });
  const message = `This deletes ${countOf(count, 'message')} that an inbox lacks. To keep such messages, use \`keepUnconsumed\`.`;
  return count > 0 ? [{ code: 'unconsumed', count, message }] : [];
}
