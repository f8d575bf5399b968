import { isUtf8 } from 'node:buffer';
import type { Columns } from '@/contract/config/mapping';
import type { SourceSettings } from '@/contract/config/source';
import { maskMark } from '@/contract/masking';
import { findSecrets, type Rules } from './find-secrets';
import { keyNamesOf } from './key-names';
import { descend, isMaskedHere, mappedFields, namesIn, type PathRest, pathsOf } from './paths';
import { searchBlindSpots } from './search-blind-spots';
import { credentialPatterns, emailPattern } from './text-secrets';

export type Field = keyof Columns;

/** Each function keeps every character that it does not mask exactly as it is. */
export interface Masker {
  /** Any text from a row, such as an error. */
  text(text: string): string;
  /** A stored column's text, whole or cut short; bytea as `\x` and hex. */
  column(name: string, text: string | null): string | null;
  /** The same for a mapped field. */
  field(field: Field, text: string | null): string | null;
  /** Whether the value at this path of a field is masked as a whole. */
  hides(field: Field, path?: string[]): boolean;
  /** Whether a path is masked somewhere below this one. */
  hidesBelow(field: Field, path?: string[]): boolean;
  /** PostgreSQL patterns that between them match at least what `text` masks. */
  blindSpots: string[];
}

function rulesOf({ masking }: SourceSettings): Rules {
  const keys = keyNamesOf(masking);
  const patterns = masking.defaults
    ? [...credentialPatterns, ...(keys.names.includes('email') ? [emailPattern] : [])]
    : [];
  const names = keys.names.map((name) => [...name].join('[ _.-]?'));
  return {
    keys,
    patterns,
    suspect: new RegExp(['@|://|:\\\\/|\\\\u|bearer|basic|eyJ', ...names].join('|'), 'i'),
  };
}

function mask(text: string, rules: Rules, paths: PathRest[]): string {
  let result = '';
  let from = 0;
  for (const { start, end, whole } of findSecrets(text, rules, paths)) {
    result += text.slice(from, start) + (whole ? `"${maskMark}"` : maskMark);
    from = end;
  }
  return result + text.slice(from);
}

function maskStored(text: string, rules: Rules, paths: PathRest[]): string {
  if (!text.startsWith('\\x') || /[^\da-f]/.test(text.slice(2))) return mask(text, rules, paths);
  const bytes = Buffer.from(text.slice(2), 'hex');
  // Latin-1 carries any bytes there and back.
  const encoding = isUtf8(bytes) ? 'utf8' : 'latin1';
  const masked = Buffer.from(mask(bytes.toString(encoding), rules, paths), encoding);
  return masked.equals(bytes) ? text : `\\x${masked.toString('hex')}`;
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
    return isMasked || isMaskedHere(rootOf(name)) ? maskMark : maskStored(text, rules, rootOf(name));
  }
  const pathsAt = (field: Field, path: string[]): PathRest[] => path.reduce(descend, rootOf(field));
  return {
    text: (text) => mask(text, rules, []),
    column: (name, text) => stored(name, text, isMaskedKey(name)),
    field: (field, text) => stored(field, text, maskedFields.has(field)),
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
