import { z } from 'zod';
import { duration } from '@/contract/duration';
import type { State } from '@/contract/states';
import { role } from '@/contract/roles';
import { count, positiveCount, sqlFragment } from './values';

/** Splits `column = expression`. */
export const assignmentPattern = /^("(?:[^"]|"")+"|[^\s="]+)\s*=\s*(\S[\s\S]*)$/;

const assignment = sqlFragment.regex(assignmentPattern, 'expected column = expression');
const assignments = z.union([assignment.transform((one) => [one]), z.array(assignment).min(1)], {
  error: 'expected a list of column = expression',
});

/** The new row takes each column that both tables have, unless `values` or `omit` names it. */
const insertion = {
  /** Default: the source's table. */
  into: sqlFragment.optional(),
  /** Expressions over the original row. */
  values: assignments.default([]),
  /** Columns left to their defaults. */
  omit: z.array(z.string()).default([]),
};

const actionFields = {
  set: assignments.optional(),
  move: z.strictObject(insertion).optional(),
  /** `set` must change the original row, so that after a crash the console can tell whether the batch ran. */
  copy: z.strictObject({ ...insertion, set: assignments }).optional(),
  /** An expression that is evaluated once for each row, such as the library's own function. */
  call: sqlFragment.optional(),
};

export const actionNames = ['set', 'move', 'copy', 'call'] as const;
const oneAction = 'expected exactly one of set, move, copy and call';

function hasOneAction(settings: Partial<Record<(typeof actionNames)[number], unknown>>): boolean {
  return actionNames.filter((name) => settings[name] !== undefined).length === 1;
}

const action = z.strictObject(actionFields).refine(hasOneAction, oneAction);
export type ActionSettings = z.infer<typeof action>;

/** How to follow a replayed row where its state would mislead. Both are read in the table where the action leaves it. */
export const followFields = {
  /** A row that meets this was delivered, and one that is in no state still waits. */
  delivered: sqlFragment.optional(),
  /** For an action that leaves rows dead: one has died again only once this time is later than the replay's start. */
  lastTriedAt: sqlFragment.optional(),
};

const replayAction = z.strictObject({ ...actionFields, ...followFields }).refine(hasOneAction, oneAction);
export type ReplayAction = z.infer<typeof replayAction>;

/** An action of its own for one state, or the reason why that state's rows cannot be replayed. */
const stateAction = z.union([replayAction, z.strictObject({ unavailable: z.string() })], {
  error: `${oneAction}, or { unavailable: the reason }`,
});

const replay = z
  .strictObject({
    ...actionFields,
    ...followFields,
    from: z
      .strictObject({ sent: stateAction, inFlight: stateAction, retrying: stateAction })
      .partial()
      .default({}),
    /** Sent with each batch, to wake a relay that listens. */
    notify: z.strictObject({ channel: z.string(), payload: z.string().default('') }).optional(),
  })
  .refine(hasOneAction, oneAction);

const purge = z.strictObject({
  /** No purge may take younger rows, as where they are what keeps a message from being handled twice. */
  minAge: duration.optional(),
  /** A purge by age drops the partitions that hold nothing to keep. The source's role must own the table. */
  dropPartitions: z.boolean().default(false),
});

/** How rows are repaired. An approval is bound to these settings, as to the mapping. */
export const repairSettings = {
  replay: replay.optional(),
  discard: action.optional(),
  purge: purge.optional(),
};

/** The state's own action or reason, or else the general action. */
export function replayFrom(settings: z.infer<typeof replay>, state: State): z.infer<typeof stateAction> {
  const hasOwn = state === 'sent' || state === 'inFlight' || state === 'retrying';
  return (hasOwn && settings.from[state]) || settings;
}

export const approvalSettings = z.strictObject({
  /** People, other than the requester, who must agree. */
  approvers: count.default(1),
  /** How many rows may be replayed without approval within `window`, counted across all users. */
  waiveUpTo: count.default(0),
  /** The same for discarded rows, which have an allowance of their own. */
  waiveDiscardsUpTo: count.default(0),
  window: duration.prefault('1h'),
  /** How long a dry run can be submitted, and a request approved. */
  expiry: duration.prefault('4h'),
  /** The least role that may run a request without its approvals. */
  breakGlass: role.exclude(['viewer']).default('admin'),
});

export const paceSettings = z.strictObject({
  rowsPerSecond: positiveCount.nullable().default(500),
  /** How many rows are replayed first, as a trial, in a replay of more than `canaryAbove` rows. */
  canary: count.default(20),
  canaryAbove: count.default(1000),
  canaryTimeout: duration.prefault('2m'),
  /** A replay pauses itself when more than this share of its rows has died again. */
  maxDeadShare: z.coerce.number().min(0).max(1).default(0.2),
  /** How long after a replay's end its rows are followed. */
  followFor: duration.prefault('24h'),
  /** A replay waits while the backlog is above this. */
  backlogCeiling: positiveCount.optional(),
  /** A purge waits while a standby is further behind than this, or a replication slot keeps more WAL. */
  maxReplicaLag: duration.prefault('30s'),
  maxSlotMegabytes: positiveCount.default(4096),
});
