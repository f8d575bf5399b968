import { isUtf8 } from 'node:buffer';
import { mappedFields } from '@/contract/config/mapped-fields';
import type { SourceSettings } from '@/contract/config/source';
import { LongText } from '@/contract/long-text';
import { maskMark } from '@/contract/masking';
import type { BlindSpots, Field } from '@/outbox/row-query';
import { findSecrets } from './find-secrets';
import { keyNamesOf } from './key-names';
import { maskLongText } from './long-texts';
import { maskStretch } from './mask-stretch';
import { descend, isMaskedHere, namesIn, type PathRest, pathsOf } from './paths';
import { searchBlindSpots } from './search-blind-spots';
import { suspectTest } from './suspect-texts';
import { credentialPatterns, emailPattern, mayHoldSecret, type Rules } from './text-secrets';

/** Each function keeps every character that it does not mask exactly as it is. */
export interface Masker {
  /** Any text from a row, such as an error. */
  text(text: string): string;
  /** A stored column's text, whole or cut short; bytea as `\x` and hex. */
  column(name: string, text: string | null): string | null;
  /** The same for a mapped field. */
  field(field: Field, text: string | null): string | null;
  /** As `column` and `field`, for a text that is masked as it is read. */
  longColumn(name: string, text: LongText): string | LongText;
  longField(field: Field, text: LongText): string | LongText;
  /** The parts of a field's text that `field` masks. */
  secretsIn(field: Field, text: string): Iterable<{ start: number; end: number }>;
  /** Whether the value at this path of a field is masked as a whole. */
  hides(field: Field, path?: string[]): boolean;
  /** Whether a path is masked somewhere below this one. */
  hidesBelow(field: Field, path?: string[]): boolean;
  /** At least what `text` masks, for the source to leave out of a search. */
  blindSpots: BlindSpots | undefined;
}

function rulesOf({ masking }: SourceSettings): Rules {
  const keys = keyNamesOf(masking);
  const patterns = masking.defaults
    ? [...credentialPatterns, ...(keys.names.includes('email') ? [emailPattern] : [])]
    : [];
  return { keys, patterns, isSuspect: suspectTest(keys.names) };
}

function maskText(text: string, rules: Rules, paths: PathRest[]): string {
  return maskStretch(text, findSecrets(text, rules, paths)).masked;
}

function maskStored(text: string, rules: Rules, paths: PathRest[]): string {
  const bytes = text.startsWith('\\x') ? Buffer.from(text.slice(2), 'hex') : undefined;
  if (bytes?.length !== text.length / 2 - 1) return maskText(text, rules, paths);
  // Any bytes survive being decoded and encoded as Latin-1.
  const encoding = isUtf8(bytes) ? 'utf8' : 'latin1';
  const content = bytes.toString(encoding);
  const masked = maskText(content, rules, paths);
  return masked === content ? text : `\\x${Buffer.from(masked, encoding).toString('hex')}`;
}

function createMasker(settings: SourceSettings): Masker {
  const rules = rulesOf(settings);
  const isMaskedKey = (key: string): boolean => rules.keys.kindOf(key) !== undefined;
  const maskedFields = new Set(
    mappedFields(settings)
      .filter(([, expression]) => namesIn(expression).some(isMaskedKey))
      .map(([field]) => field),
  );
  const roots = new Map<string, PathRest[]>();
  function rootOf(name: string): PathRest[] {
    const paths = roots.get(name) ?? pathsOf(settings, name);
    roots.set(name, paths);
    return paths;
  }
  function stored(name: string, text: string | null, isMasked: boolean): string | null {
    if (text === null) return null;
    const paths = rootOf(name);
    if (isMasked || isMaskedHere(paths)) return maskMark;
    const isPlain = paths.length === 0 && !text.startsWith('\\x') && !mayHoldSecret(text, rules);
    return isPlain ? text : maskStored(text, rules, paths);
  }
  function long(name: string, text: LongText, isMasked: boolean): string | LongText {
    const paths = rootOf(name);
    return isMasked || isMaskedHere(paths) ? maskMark : new LongText(() => maskLongText(text, rules, paths));
  }
  const pathsAt = (field: Field, path: string[]): PathRest[] => path.reduce(descend, rootOf(field));
  return {
    text: (text) => stored('', text, false) ?? '',
    longColumn: (name, text) => long(name, text, isMaskedKey(name)),
    longField: (field, text) => long(field, text, maskedFields.has(field)),
    column: (name, text) => stored(name, text, isMaskedKey(name)),
    field: (field, text) => stored(field, text, maskedFields.has(field)),
    secretsIn: (field, text) =>
      maskedFields.has(field) || isMaskedHere(rootOf(field))
        ? [{ start: 0, end: text.length }]
        : findSecrets(text, rules, rootOf(field)),
    hides: (field, path = []) =>
      maskedFields.has(field) ||
      path.some(isMaskedKey) ||
      [...path.keys(), path.length].some((depth) => isMaskedHere(pathsAt(field, path.slice(0, depth)))),
    hidesBelow: (field, path = []) => pathsAt(field, path).length > 0,
    blindSpots: searchBlindSpots(rules),
  };
}

const maskers = new WeakMap<SourceSettings, Masker>();

export function maskerFor(settings: SourceSettings): Masker {
  const masker = maskers.get(settings) ?? createMasker(settings);
  maskers.set(settings, masker);
  return masker;
}
