import { createHash } from 'node:crypto';
import type { SourceSettings } from '@/contract/config/source';
import { maskerFor } from '@/core/masking/masker';
import { headlineOf } from './headline';
import { skeletonOf, templateOf } from './template';

export interface Cause {
  id: string;
  template: string;
}

const noError: Cause = { id: 'none', template: 'No error recorded' };
const colourCodes = /\x1b\[[\d;]*m/g;
const longestError = 8000;
const mostRemembered = 10_000;
const bySkeleton = new Map<string, Cause>();

/** A row's error in one line, masked. Null where there is none. */
export function errorLineOf(settings: SourceSettings, errorText: string | null): string | null {
  const masked = maskerFor(settings).field('error', errorText?.slice(0, longestError) ?? null) ?? '';
  const line = headlineOf(masked.replace(colourCodes, ''));
  return /^(?:null|\{\}|\[\]|"")?$/.test(line) ? null : line;
}

/** Depends on this one text alone, so that a list, an export and a dry run agree on a cause's rows. */
export function causeOf(settings: SourceSettings, errorText: string | null): Cause {
  const line = errorLineOf(settings, errorText);
  if (line === null) return noError;
  const skeleton = skeletonOf(line);
  const known = bySkeleton.get(skeleton);
  if (known) return known;
  const template = templateOf(skeleton);
  const cause =
    template === ''
      ? noError
      : { id: createHash('sha256').update(template).digest('hex').slice(0, 16), template };
  if (bySkeleton.size >= mostRemembered) bySkeleton.clear();
  bySkeleton.set(skeleton, cause);
  return cause;
}
