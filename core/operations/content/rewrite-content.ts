import type { SourceSettings } from '@/contract/config/source';
import {
  type ContentChange,
  type ContentField,
  correctsHeader,
  type PatchStep,
} from '@/contract/content-change';
import { jsonErrorAt } from '@/contract/json-error';
import { kindTraits } from '@/contract/kinds';
import { maskMark } from '@/contract/masking';
import { type Masker, maskerFor } from '@/core/masking/masker';
import type { OperationRequest } from '@/core/operations/insert-operation';
import type { Content, RowContent } from '@/outbox/changes';
import { applyPatch, type MarkedText, Misfit } from './apply-patch';

export interface Rewritten {
  before: RowContent;
  after: Content;
  /** The diff, which is masked, does not show all of the change. */
  changesMaskedValue: boolean;
}

function namesOriginal({ columns }: SourceSettings, { kind }: OperationRequest): boolean {
  return kindTraits[kind].makesNewMessages && columns.headers !== undefined;
}

/** The fields that a request rewrites. Undefined if it has no change. */
export function fieldsOf(settings: SourceSettings, request: OperationRequest): ContentField[] | undefined {
  const { change } = request;
  if (!change) return undefined;
  return [
    ...(change.payload !== undefined || change.patch ? (['payload'] as const) : []),
    ...(change.headers || namesOriginal(settings, request) ? (['headers'] as const) : []),
  ];
}

function withMarks(masker: Masker, field: ContentField, text: string): MarkedText {
  let marks = '';
  for (const { start, end } of masker.secretsIn(field, text)) marks = marks.padEnd(start).padEnd(end, '#');
  return { text, marks: marks.padEnd(text.length) };
}

const maskedPartOf = ({ text, marks }: MarkedText): string =>
  text.replace(/[^]/g, (character, at: number) => (marks[at] === '#' ? character : ''));
const countMarks = ({ marks }: MarkedText): number => marks.split('#').length - 1;

/**
 * Masked characters are followed through the patch by their place, not by their value. Comparing values would let a
 * patch test a guess at one.
 */
function patchField(
  masker: Masker,
  field: ContentField,
  stored: string | null | undefined,
  steps: PatchStep[],
): { text: string; changesMaskedValue: boolean } {
  const text = stored ?? (field === 'headers' ? '{}' : '');
  if (jsonErrorAt(text) !== undefined)
    throw new Misfit(field === 'headers' ? 'Its headers are not JSON' : 'Its payload is not JSON');
  const before = withMarks(masker, field, text);
  const patched = applyPatch(before, steps);
  const after = withMarks(masker, field, patched.text);
  if ([...patched.marks.matchAll(/#/g)].some(({ index }) => after.marks[index] !== '#'))
    throw new Misfit('The patch would move a masked value to where it shows');
  return {
    text: patched.text,
    changesMaskedValue: countMarks(patched) !== countMarks(before) || after.marks !== patched.marks,
  };
}

function replacePayload(
  masker: Masker,
  stored: string | null | undefined,
  text: string,
): { text: string; changesMaskedValue: boolean } {
  const before = stored ?? '';
  const countMasks = (whole: string): number => whole.split(maskMark).length - 1;
  if (countMasks(text) > countMasks(before))
    throw new Misfit(`The new payload has ${maskMark} in place of a value`);
  const [was, is] = [before, text].map((whole) => maskedPartOf(withMarks(masker, 'payload', whole)));
  return { text, changesMaskedValue: was !== is };
}

function rewrite(
  masker: Masker,
  change: ContentChange,
  before: RowContent,
  isCorrection: boolean,
): Rewritten {
  const { payload, patch, headers } = change;
  const parts = {
    payload:
      payload === undefined
        ? patch && patchField(masker, 'payload', before.payload, patch)
        : replacePayload(masker, before.payload, payload),
    headers: headers && patchField(masker, 'headers', before.headers, headers),
  };
  const changesMaskedValue = !!(parts.payload?.changesMaskedValue || parts.headers?.changesMaskedValue);
  const after = {
    payload: parts.payload?.text ?? before.payload,
    headers: parts.headers?.text ?? before.headers,
  };
  if (!changesMaskedValue && after.payload === before.payload && after.headers === before.headers)
    throw new Misfit('The change would leave it as it is');
  if (!isCorrection) return { before, after, changesMaskedValue };
  const link = { op: 'add' as const, path: `/${correctsHeader}`, value: JSON.stringify(before.messageId) };
  if (!/^\s*\{/.test(after.headers ?? '{}'))
    throw new Misfit('Its headers are not a JSON object, so they cannot name it');
  return {
    before,
    after: { ...after, headers: patchField(masker, 'headers', after.headers, [link]).text },
    changesMaskedValue,
  };
}

/** What a request's change makes of a row, or the reason why it does not fit. The dry run and the run both ask this. */
export function rewriteContent(
  settings: SourceSettings,
  request: OperationRequest,
  before: RowContent,
): Rewritten | string {
  try {
    return rewrite(maskerFor(settings), request.change ?? {}, before, namesOriginal(settings, request));
  } catch (error) {
    if (error instanceof Misfit) return error.message;
    throw error;
  }
}
