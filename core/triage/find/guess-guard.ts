import { limits } from '@/contract/limits';
import { decoded } from './matches';
import type { WantedText } from './wanted-text';

type Texts = (string | null | undefined)[];

/**
 * Masking a row is slow, so a right guess at a secret that many rows share would run out of time where a wrong guess
 * finishes. Once a text has turned up only under a mask in enough rows, the search must go on as if no row had it.
 */
export interface GuessGuard {
  /** For a row that did not match. */
  noteMiss(stored: Texts, masked: Texts): void;
  isSecret(): boolean;
}

export function guessGuard({ spellings }: WantedText): GuessGuard {
  const lowered = spellings.map((spelling) => spelling.toLowerCase());
  const holdsIt = (texts: Texts): boolean =>
    texts.some((text) => text && lowered.some((spelling) => decoded(text).toLowerCase().includes(spelling)));
  let rows = 0;
  return {
    noteMiss: (stored, masked) => void (rows += Number(holdsIt(stored) && !holdsIt(masked))),
    isSecret: () => rows >= limits.maskedMatches,
  };
}
