import type { SourceSettings } from '@/contract/config/source';
import { limits } from '@/contract/limits';
import type { Preview, PreviewWarning, Sample } from '@/contract/operation';
import { countOf } from '@/contract/wording';
import { sampleCount } from '@/core/operations/dry-run/freeze';
import { describeDiffs } from './describe-diff';
import type { Rewritten } from './rewrite-content';

interface Row {
  id: string;
  leftOut: string | null;
  rewritten?: Rewritten;
}

/** Gathers what the dry run of an edit or a correction shows, as its rows stream past. */
export interface ContentPreview {
  watch<R extends Row>(pages: AsyncIterable<R[]>): AsyncIterable<R[]>;
  addTo<P extends Pick<Preview, 'samples' | 'warnings'>>(preview: P): P & Pick<Preview, 'misfits'>;
}

export function startContentPreview(settings: SourceSettings): ContentPreview {
  const misfits: NonNullable<Preview['misfits']> = [];
  const diffs = new Map<string, Sample['diffs']>();
  let masked = 0;
  function see({ id, leftOut, rewritten }: Row): void {
    if (leftOut !== null && misfits.length < limits.misfitsListed) misfits.push({ id, reason: leftOut });
    if (leftOut !== null || !rewritten) return;
    if (diffs.size < sampleCount) diffs.set(id, describeDiffs(settings, rewritten));
    if (rewritten.changesMaskedValue) masked += 1;
  }
  const maskedWarning = (): PreviewWarning => ({
    code: 'masked-change',
    count: masked,
    message: `The change touches a masked value in ${countOf(masked, 'row')}, which the diff cannot show.`,
  });
  return {
    async *watch(pages) {
      for await (const page of pages) {
        page.forEach(see);
        yield page;
      }
    },
    addTo: (preview) => ({
      ...preview,
      misfits,
      samples: preview.samples.map((sample) => ({ ...sample, diffs: diffs.get(sample.id) })),
      warnings: [...(masked > 0 ? [maskedWarning()] : []), ...preview.warnings],
    }),
  };
}
