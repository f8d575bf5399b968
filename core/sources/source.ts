import type { SourceSettings } from '@/contract/config/source';
import type { SourceId } from '@/db/schema/sources';
import type { Outbox } from '@/outbox/outbox';
import type { Server } from '@/outbox/server';

export interface Source {
  /** What the store knows it by. */
  id: SourceId;
  /** What the config, the API and people call it. */
  name: string;
  settings: SourceSettings;
  server: Server;
  outbox: Outbox;
  /** For a member: the name of its group, and its own name within it. */
  group?: string;
  member?: string;
}

/** A source of the config that has `members`. Each member is a `Source` of its own. */
export interface Group {
  id: SourceId;
  name: string;
  settings: SourceSettings;
  /** In the order of their names. */
  members: Source[];
  /** Why it may have members that are not among these. */
  problems: string[];
}

/** What the config and the API call a source. */
export type SourceOrGroup = Source | Group;

export const isGroup = (source: SourceOrGroup): source is Group => 'members' in source;

/** The sources whose tables hold its rows. */
export const membersOf = (source: SourceOrGroup): Source[] => (isGroup(source) ? source.members : [source]);
