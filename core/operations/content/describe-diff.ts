import { diffWordsWithSpace } from 'diff';
import type { SourceSettings } from '@/contract/config/source';
import { contentFields } from '@/contract/content-change';
import type { Diff } from '@/contract/operation';
import { maskerFor } from '@/core/masking/masker';
import type { Rewritten } from './rewrite-content';

/** Characters that are kept on each side of a change. */
const context = 240;
/** With more changed words than this, the diff would take too long, and the whole text is shown as replaced. */
const mostEdits = 1000;

function shortened(text: string, isFirst: boolean, isLast: boolean): string {
  if (text.length <= 2 * context + 20) return text;
  return `${isFirst ? '' : text.slice(0, context)} … ${isLast ? '' : text.slice(-context)}`.toWellFormed();
}

function partsOf(before: string, after: string): Diff['parts'] {
  const changes = diffWordsWithSpace(before, after, { maxEditLength: mostEdits });
  if (!changes)
    return [
      { type: 'removed', text: before },
      { type: 'added', text: after },
    ];
  return changes.map(({ added, removed, value }, index) =>
    added || removed
      ? { type: added ? 'added' : 'removed', text: value }
      : { type: 'same', text: shortened(value, index === 0, index === changes.length - 1) },
  );
}

/** The texts are masked before they are compared, so a diff shows nothing that the message's own page would not. */
export function describeDiffs(settings: SourceSettings, { before, after }: Rewritten): Diff[] {
  const masker = maskerFor(settings);
  return contentFields.flatMap((field) => {
    if (after[field] === undefined) return [];
    const [was, is] = [before, after].map((content) => masker.field(field, content[field] ?? null) ?? '');
    return [{ field, parts: partsOf(was ?? '', is ?? '') }];
  });
}
