import type { EventEmitter } from 'node:events';
import type { Logger } from 'pino';
import type { Setup } from '@/contract/api/setup';
import type { Config } from '@/contract/config/config';
import { ConsoleError } from '@/contract/errors';
import type { Finding } from '@/contract/health';
import type { Causes } from '@/contract/message';
import { type Role, sourcesWithRole } from '@/contract/roles';
import type { SourceId } from '@/db/schema/sources';
import type { Store } from '@/db/store';
import type { StoreMonitor } from '@/db/store-monitor';
import type { Registry } from './sources/registry';
import type { Group, Source } from './sources/source';

export interface UserActor {
  type: 'user';
  id: string;
  email: string;
  /** For a token, the lesser of its own role and its owner's. */
  role: Role;
  /** The sources that the role is limited to. Default: all. */
  sources?: string[];
  /** Further roles. Ask `roleOn` for the role on a source. */
  sourceRoles?: Record<string, Role>;
  via: 'session' | 'token';
}

export type Actor = UserActor | { type: 'system'; part: string } | { type: 'nobody' };

/**
 * Health findings of another subject, for the named sources and groups. It runs on each request for health, so it reads the store
 * alone, with one query however many sources there are.
 */
export type FindingProvider = (
  context: Context,
  sources: string[],
) => Promise<(Finding & { source: string })[]>;

export interface Context {
  /** A reload changes it in place, so read a setting when it is needed. */
  config: Config;
  /** What was guessed, if the console was started with a URL in place of a config. */
  setup?: Setup;
  store: Store;
  storeMonitor: StoreMonitor;
  /** Every table that is read: the sources of the config, with a group's members in its place. */
  sources: ReadonlyMap<string, Source>;
  groups: ReadonlyMap<string, Group>;
  /** Changes the two maps above. */
  registry: Pick<Registry, 'replace' | 'refresh' | 'check'>;
  /** Signs cookies and the audit chain. It is never written to the store. */
  secret: string;
  /** Where people open the console, with no trailing slash. */
  publicUrl: string;
  /** Names this process in leases. */
  replica: string;
  /** Readings of causes that are under way, for later viewers to share. They are kept here because pages and routes share no modules. */
  causesInProgress: Map<string, Promise<Causes>>;
  /** Tells this process's runner of new work. Any other finds it by polling. */
  runnerWakeUps: EventEmitter<{ wake: [] }>;
  findingProviders: FindingProvider[];
  log: Logger;
  now(): Date;
  actor: Actor;
}

/** The sources and groups that the actor may see; null for all. */
export function visibleSources(actor: Actor): string[] | null {
  return actor.type === 'user' ? sourcesWithRole(actor, 'viewer') : null;
}

export function actorName(actor: Actor): string {
  return actor.type === 'user' ? actor.email : actor.type === 'system' ? `system:${actor.part}` : 'nobody';
}

export function asSystem<C extends Context>(context: C, part: string): C {
  return { ...context, actor: { type: 'system', part } };
}

/** Runs `work` with a context whose store is one transaction, so that a change and its audit entry commit together. */
export function inTransaction<C extends Context, T>(
  context: C,
  work: (context: C) => Promise<T>,
): Promise<T> {
  return context.store.transaction((store) => work({ ...context, store }));
}

/** For work that checks a source's settings and then acts on them: a reload cannot come between the two. */
export function withFixedSources<C extends Context>(context: C): C {
  return { ...context, sources: new Map(context.sources), groups: new Map(context.groups) };
}

export function requireSource(context: Context, name: string): Source {
  const source = context.sources.get(name);
  if (source) return source;
  const example = context.groups.get(name)?.members[0]?.name;
  throw example
    ? new ConsoleError('not-supported', `${name} is a group. Name one of its members, such as ${example}.`)
    : new ConsoleError('not-found', `There is no source named ${name}.`);
}

/** Undefined if it is not in this process's config. */
export function findSource({ sources }: Context, id: SourceId): Source | undefined {
  // Unless it has been renamed, a source's id is its name.
  if (sources.get(id)?.id === id) return sources.get(id);
  for (const source of sources.values()) if (source.id === id) return source;
  return undefined;
}

export function requireUser({ actor }: Context): UserActor {
  if (actor.type !== 'user') throw new ConsoleError('forbidden', 'Only a person can do this.');
  return actor;
}
