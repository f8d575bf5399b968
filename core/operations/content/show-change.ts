import type { SourceSettings } from '@/contract/config/source';
import type { ContentChange, ContentField, PatchStep } from '@/contract/content-change';
import { maskMark } from '@/contract/masking';
import type { Operation } from '@/contract/operation';
import { maskerFor } from '@/core/masking/masker';
import { keysOf } from './apply-patch';

/** With no settings, as for a source that has left the config, every value is masked. */
export function showChange(
  settings: SourceSettings | undefined,
  { payload, patch, headers }: ContentChange,
): Operation['change'] {
  const masker = settings && maskerFor(settings);
  const shown = (field: ContentField, steps: PatchStep[] = []): PatchStep[] =>
    steps.map((step) => {
      if (step.value === undefined) return step;
      const keys = keysOf(step.path);
      // In a list of headers, `value` is masked or not by the `key` beside it, which the patch does not show.
      const isHidden =
        !masker ||
        masker.hides(field, keys) ||
        (masker.hidesBelow(field, keys) && /^[{[]/.test(step.value)) ||
        /^\d+ value$/i.test(keys.slice(-2).join(' '));
      return { ...step, value: isHidden ? `"${maskMark}"` : masker.text(step.value) };
    });
  return {
    replacesPayload: payload !== undefined,
    patch: shown('payload', patch),
    headers: shown('headers', headers),
  };
}
