import { maskMark } from '@/contract/masking';
import type { Secret } from './text-secrets';

export interface MaskedStretch {
  masked: string;
  /** Whether it ends in a mask. A secret that continues in the next piece then needs no second one. */
  endsMarked: boolean;
}

/** The text from `from` to `to`, with a mark in place of each of its secrets. */
export function maskStretch(
  text: string,
  secrets: Iterable<Secret>,
  { from = 0, to = text.length, beginsMarked = false } = {},
): MaskedStretch {
  let masked = '';
  let done = from;
  let marked = beginsMarked;
  for (const { start, end, whole } of secrets) {
    if (start >= to) break;
    if (end <= done || end === start) continue;
    // Secrets that touch get one mark between them.
    if (start > done || !marked) masked += text.slice(done, start) + (whole ? `"${maskMark}"` : maskMark);
    done = end;
    marked = true;
  }
  return { masked: masked + text.slice(done, to), endsMarked: marked && done >= to };
}
