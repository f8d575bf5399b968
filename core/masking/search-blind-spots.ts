import type { BlindSpots } from '@/outbox/row-query';
import { keyPattern, suspectPattern } from './suspect-texts';
import type { Rules } from './text-secrets';

export function searchBlindSpots({ keys: { names }, patterns }: Rules): BlindSpots | undefined {
  if (names.length === 0) return undefined;
  return {
    keyPattern: keyPattern(names),
    suspectPattern: suspectPattern(names),
    byShape: patterns.length > 0,
  };
}
