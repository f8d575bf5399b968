/**
 * Which database a source is, and which life of it. While none of this changes, what the server has confirmed is still
 * there. Each part is opaque text, or null where the server will not say.
 */
export interface Incarnation {
  /** The installation, which its standbys and physical copies share, and the database's name in it. */
  system: string | null;
  database: string;
  /** The database and the tables as objects. Dropping and creating one changes it. */
  objects: string;
  /** Changes when a standby or a backup takes over. */
  timeline: string | null;
  /** Changes when a table is truncated or rewritten. */
  files: string;
  startedAt: string;
  /** Changes when the server recovers from a crash. */
  recoveredAt: string | null;
}

export const sourceEvents = ['replaced', 'restored', 'failover', 'rewritten', 'restarted'] as const;
export type SourceEvent = (typeof sourceEvents)[number];

export const sourceEventSentences: Record<SourceEvent, string> = {
  replaced: "The source's URL now leads to another database than in the dry run.",
  restored: "The source's database or table was restored from a dump, or created anew.",
  failover: 'The source failed over to a standby, or was restored from a backup.',
  rewritten: "The source's table was truncated or rewritten.",
  restarted: "The source's server crashed or was restarted.",
};

const shownBy: Record<SourceEvent, (keyof Incarnation)[]> = {
  replaced: ['system', 'database'],
  restored: ['objects'],
  failover: ['timeline'],
  rewritten: ['files'],
  restarted: ['startedAt', 'recoveredAt'],
};

/** The gravest thing that has happened between two readings, if anything has. */
export function eventBetween(before: Incarnation, now: Incarnation): SourceEvent | undefined {
  const differs = (part: keyof Incarnation): boolean =>
    before[part] !== null && now[part] !== null && before[part] !== now[part];
  return sourceEvents.find((event) => shownBy[event].some(differs));
}

/** The rows were loaded anew, so their versions and the old transaction ids say nothing. */
export const reloadsRows = (event: SourceEvent | undefined): boolean =>
  event === 'replaced' || event === 'restored';

/** A commit that the server had confirmed may be gone. */
export const mayLoseCommits = (event: SourceEvent | undefined): boolean =>
  reloadsRows(event) || event === 'failover';
