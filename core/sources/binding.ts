// An approval is bound to the settings that decide which rows it changes, and how. The store keeps their keyed hash.
import { z } from 'zod';
import type { AutoReplayRule } from '@/contract/config/auto-replay';
import { mappingSettings } from '@/contract/config/mapping';
import { repairSettings } from '@/contract/config/repairs';
import { retentionSettings } from '@/contract/config/retention';
import type { SourceSettings } from '@/contract/config/source';
import { keyedHash } from '@/core/audit/chain';
import type { Context } from '@/core/context';
import { isSamePolicy, isSameWork, type Work } from './same-work';
import { isRecord, setValuesOf } from './set-values';
import { isGroup, type SourceOrGroup } from './source';

type Secret = Pick<Context, 'secret'>;
type Hashes = Record<'mapping' | 'policy', string>;

const boundSettings = z.object({ ...mappingSettings, ...repairSettings });

function boundValuesOf(settings: SourceSettings, kept?: string[]): Record<string, unknown> {
  const bound = Object.entries(settings).filter(([name]) => name in boundSettings.shape);
  return setValuesOf(boundSettings, Object.fromEntries(bound), kept) as Record<string, unknown>;
}

/** Without user, password and options, so that rotating a password voids nothing. */
export function addressHashOf({ secret }: Secret, { url, members }: SourceSettings): string {
  // Each member is bound to its own shard, so that adding one voids nothing.
  if (members?.urls) return keyedHash(secret, 'address', 'shards');
  return keyedHash(secret, 'address', url.replace(/^[^/]*\/\/([^/?]*@)?/, '').replace(/\?.*/s, ''));
}

/** It hashed the settings of its day in the schema's order, defaults included. A later one counts only when it is set. */
function version1(context: Secret, settings: SourceSettings): Hashes {
  const withDefaults = [
    ...['timezone', 'rowSecurity', 'columns', 'states', 'relay', 'reads', 'deletesOnSuccess'],
    ...['values', 'omit', 'from', 'payload', 'byType', 'keepUnconsumed', 'archive', 'cron'],
  ];
  const { table, where, key, timezone, rowSecurity, columns, states, relay, replay, discard, ...later } =
    boundValuesOf(settings, withDefaults);
  const values = [table, where, key, timezone, rowSecurity, columns, states, relay, replay, discard];
  const mapping = keyedHash(context.secret, 'mapping', addressHashOf(context, settings), [
    ...values,
    ...Object.entries(later),
  ]);
  const retention = setValuesOf(retentionSettings, settings.retention, withDefaults);
  return { mapping, policy: keyedHash(context.secret, 'policy', mapping, retention) };
}

/** It covers only values that are set, in the order of their names, so a release can add or reorder settings. */
function version2(context: Secret, settings: SourceSettings): Hashes {
  const sorted = (_: string, value: unknown): unknown =>
    isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
  const hash = (...parts: unknown[]): string =>
    `2:${keyedHash(context.secret, JSON.stringify(parts, sorted))}`;
  const mapping = hash('mapping', addressHashOf(context, settings), boundValuesOf(settings));
  return { mapping, policy: hash('policy', mapping, setValuesOf(retentionSettings, settings.retention)) };
}

export interface Binding {
  /** What a new dry run is bound to. */
  mapping: string;
  /** A policy means other rows under another mapping, so its approval is bound to both. */
  policy: string;
  /** These hashes as each version makes them, oldest first. Stored work holds while its hash is among them. */
  versions: [Hashes, ...Hashes[]];
}

const bindings = new WeakMap<SourceSettings, Binding>();

export function bindingOf(context: Secret, settings: SourceSettings): Binding {
  let binding = bindings.get(settings);
  if (!binding) {
    const current = version2(context, settings);
    bindings.set(settings, (binding = { ...current, versions: [version1(context, settings), current] }));
  }
  return binding;
}

function hashesOf(context: Secret, all: SourceSettings[], part: keyof Hashes): string[] {
  return all.flatMap((settings) => bindingOf(context, settings).versions.map((version) => version[part]));
}

/** The stored hashes under which an operation may run: those of these settings, and of earlier presets that did the same. */
export function operationHashesOf(context: Secret, settings: SourceSettings, work: Work): string[] {
  const same = settings.underEarlierPresets?.filter((earlier) => isSameWork(earlier, settings, work)) ?? [];
  return hashesOf(context, [settings, ...same], 'mapping');
}

/** The same for the approval of the source's retention policy. */
export function policyHashesOf(context: Secret, settings: SourceSettings): string[] {
  const same = settings.underEarlierPresets?.filter((earlier) => isSamePolicy(earlier, settings)) ?? [];
  return hashesOf(context, [settings, ...same], 'policy');
}

/** A rule of automatic replay keeps its name while its filter stays. Its approval is bound to all of it, and to the mapping. */
export function autoReplayBindingOf(
  context: Secret,
  settings: SourceSettings,
  rule: AutoReplayRule,
): { name: string; hash: string } {
  const { q, every, mostRows, mostTimes } = rule;
  return {
    name: `autoReplay ${keyedHash(context.secret, 'rule', q)}`,
    hash: keyedHash(
      context.secret,
      'autoReplay',
      bindingOf(context, settings).mapping,
      q,
      every,
      mostRows,
      mostTimes,
    ),
  };
}

/** The stored hashes under which a standing approval of the source holds, whichever it is for. */
export function standingHashesOf(context: Secret, settings: SourceSettings): string[] {
  const rules = settings.autoReplay.map((rule) => autoReplayBindingOf(context, settings, rule).hash);
  return [...policyHashesOf(context, settings), ...rules];
}

/** Whether the hash is of this very config, from before its preset was corrected. */
export function isOfEarlierPreset(
  context: Secret,
  { underEarlierPresets = [] }: SourceSettings,
  part: keyof Hashes,
  hash: string,
): boolean {
  return hashesOf(context, underEarlierPresets, part).includes(hash);
}

const connectionHashes = new WeakMap<SourceOrGroup, string>();

export function connectionHashOf({ secret }: Secret, source: SourceOrGroup): string {
  if (isGroup(source)) return keyedHash(secret, 'connection', 'group');
  const { server, database, searchPath } = source.outbox.address;
  const hash =
    connectionHashes.get(source) ??
    keyedHash(secret, 'connection', server, database, ...(searchPath ? [searchPath] : []));
  connectionHashes.set(source, hash);
  return hash;
}

/** Whether the driver still connects where it did for this stored work. The first release did not record that. */
export function connectsAsBefore(
  context: Secret,
  source: SourceOrGroup,
  { connectionHash }: { connectionHash: string | null },
): boolean {
  return connectionHash === null || connectionHash === connectionHashOf(context, source);
}
