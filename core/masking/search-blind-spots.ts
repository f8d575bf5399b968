import type { BlindSpots } from '@/outbox/row-query';
import type { KeyNames } from './key-names';
import type { Rules } from './text-secrets';

function keyPattern({ names }: KeyNames): string {
  // Under the C locale a database knows the case of ASCII letters only.
  const eitherCase = (letter: string): string =>
    letter < '\x80' ? letter : `(?:${letter}|${letter.toUpperCase()})`;
  return `(?:${names.map((name) => [...name].map(eitherCase).join('[^a-z0-9]*')).join('|')})`;
}

/** Matches every text that holds a secret, and few others. */
export function suspectPattern(keys: KeyNames): string {
  return String.raw`@|\\u|:\\*/\\*/[^\s/]*:\d*[^\d\s/]|bearer|basic|eyJ|${keyPattern(keys)}`;
}

export function searchBlindSpots({ keys, patterns, suspect }: Rules): BlindSpots | undefined {
  if (keys.names.length === 0) return undefined;
  return { keyPattern: keyPattern(keys), suspectPattern: suspect.source, byShape: patterns.length > 0 };
}
