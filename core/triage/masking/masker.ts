import { isUtf8 } from 'node:buffer';
import { setImmediate } from 'node:timers/promises';
import type { Columns } from '@/contract/config/mapping';
import type { SourceSettings } from '@/contract/config/source';
import { maskMark } from '@/contract/masking';
import type { BlindSpots } from '@/outbox/messages/conditions';
import { findSecrets } from './find-secrets';
import { keyNamesOf } from './key-names';
import { descend, isMaskedHere, mappedFields, namesIn, type PathRest, pathsOf } from './paths';
import { maskedPairPattern, searchBlindSpots, suspectPattern } from './search-blind-spots';
import { credentialPatterns, emailPattern, mayHoldSecret, type Rules } from './text-secrets';

export type Field = keyof Columns;

/** Each function keeps every character that it does not mask exactly as it is. */
export interface Masker {
  /** Any text from a row, such as an error. */
  text(text: string): string;
  /** A stored column's text, whole or cut short; bytea as `\x` and hex. */
  column(name: string, text: string | null): string | null;
  /** The same for a mapped field. */
  field(field: Field, text: string | null): string | null;
  /** As `column` and `field`, for many megabytes: other requests are served meanwhile. */
  largeColumn(name: string, text: string): Promise<string>;
  largeField(field: Field, text: string): Promise<string>;
  /** Whether the value at this path of a field is masked as a whole. */
  hides(field: Field, path?: string[]): boolean;
  /** Whether a path is masked somewhere below this one. */
  hidesBelow(field: Field, path?: string[]): boolean;
  /** At least what `text` masks, for the source to leave out of a search. */
  blindSpots: BlindSpots | undefined;
  /** A PostgreSQL pattern for an object whose `value` is masked because of its `key` or `name`. */
  maskedPair: string | undefined;
}

function rulesOf({ masking }: SourceSettings): Rules {
  const keys = keyNamesOf(masking);
  const patterns = masking.defaults
    ? [...credentialPatterns, ...(keys.names.includes('email') ? [emailPattern] : [])]
    : [];
  return {
    keys,
    patterns,
    suspect: new RegExp(suspectPattern(keys), 'i'),
  };
}

function* maskedPieces(text: string, rules: Rules, paths: PathRest[]): Generator<string> {
  let from = 0;
  let marked = false;
  for (const { start, end, whole } of findSecrets(text, rules, paths)) {
    if (end <= from) continue;
    // Secrets that touch get one mark between them.
    const mark = end === start || (start <= from && marked) ? '' : whole ? `"${maskMark}"` : maskMark;
    yield text.slice(from, start) + mark;
    from = end;
    marked = end > start;
  }
  yield text.slice(from);
}

function* storedPieces(text: string, rules: Rules, paths: PathRest[]): Generator<string> {
  const bytes = text.startsWith('\\x') ? Buffer.from(text.slice(2), 'hex') : undefined;
  if (bytes?.length !== text.length / 2 - 1) return yield* maskedPieces(text, rules, paths);
  // Latin-1 carries any bytes there and back.
  const encoding = isUtf8(bytes) ? 'utf8' : 'latin1';
  const content = bytes.toString(encoding);
  let masked = '';
  for (const piece of maskedPieces(content, rules, paths)) {
    masked += piece;
    yield '';
  }
  yield masked === content ? text : `\\x${Buffer.from(masked, encoding).toString('hex')}`;
}

async function joinInSteps(pieces: Iterable<string>): Promise<string> {
  const done: string[] = [];
  let restedAt = performance.now();
  for (const piece of pieces) {
    done.push(piece);
    if (performance.now() - restedAt < 20) continue;
    await setImmediate();
    restedAt = performance.now();
  }
  return done.join('');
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
  function pieces(name: string, text: string, isMasked: boolean): Iterable<string> {
    return isMasked || isMaskedHere(rootOf(name)) ? [maskMark] : storedPieces(text, rules, rootOf(name));
  }
  function stored(name: string, text: string | null, isMasked: boolean): string | null {
    if (text === null) return null;
    const isPlain =
      !isMasked && rootOf(name).length === 0 && !text.startsWith('\\x') && !mayHoldSecret(text, rules);
    return isPlain ? text : [...pieces(name, text, isMasked)].join('');
  }
  const pathsAt = (field: Field, path: string[]): PathRest[] => path.reduce(descend, rootOf(field));
  return {
    text: (text) => stored('', text, false) ?? '',
    largeColumn: (name, text) => joinInSteps(pieces(name, text, isMaskedKey(name))),
    largeField: (field, text) => joinInSteps(pieces(field, text, maskedFields.has(field))),
    column: (name, text) => stored(name, text, isMaskedKey(name)),
    field: (field, text) => stored(field, text, maskedFields.has(field)),
    hides: (field, path = []) =>
      maskedFields.has(field) ||
      path.some(isMaskedKey) ||
      [...path.keys(), path.length].some((depth) => isMaskedHere(pathsAt(field, path.slice(0, depth)))),
    hidesBelow: (field, path = []) => pathsAt(field, path).length > 0,
    blindSpots: searchBlindSpots(rules),
    maskedPair: rules.keys.names.length > 0 ? maskedPairPattern(rules.keys) : undefined,
  };
}

const maskers = new WeakMap<SourceSettings, Masker>();

export function maskerFor(settings: SourceSettings): Masker {
  const masker = maskers.get(settings) ?? createMasker(settings);
  maskers.set(settings, masker);
  return masker;
}
