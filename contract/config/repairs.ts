import { z } from 'zod';
import { duration } from '@/contract/duration';
import type { State } from '@/contract/states';
import { role } from '@/contract/roles';
import { count, flag, positiveCount, sqlFragment } from './values';

/** Splits `column = expression`. */
export const assignmentPattern = /^("(?:[^"]|"")+"|[^\s="]+)\s*=\s*(\S[\s\S]*)$/;

const assignment = sqlFragment.regex(assignmentPattern, 'expected column = expression');
const assignments = z.union([assignment.transform((one) => [one]), z.array(assignment).min(1)], {
  error: 'expected a list of column = expression',
});

/** The new row takes each column that both tables have, unless `values` or `omit` names it. */
const insertion = {
  into: sqlFragment.optional().describe("The table, if not the source's."),
  values: assignments
    .default([])
    .describe('A list of `column = expression` over the original. Other shared columns are copied.'),
  omit: z.array(z.string()).default([]).describe('Columns left to their defaults.'),
};

const actionFields = {
  set: assignments.optional().describe('Updates the row with a list of `column = expression`.'),
  move: z.strictObject(insertion).optional().describe('Deletes the row and inserts it anew.'),
  // Unless the original changes, nothing shows after a crash whether the batch ran.
  copy: z
    .strictObject({ ...insertion, set: assignments.describe('Marks the original, which must change.') })
    .optional()
    .describe('Inserts a copy.'),
  call: sqlFragment.optional().describe('An expression, evaluated for each row, that changes or deletes it.'),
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
  delivered: sqlFragment
    .optional()
    .describe('A condition under which a replayed row counts as delivered, whatever its state.'),
  lastTriedAt: sqlFragment
    .optional()
    .describe('Where the action leaves rows dead, the time that shows a new failure.'),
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
      .strictObject({
        sent: stateAction.describe('For Resend.'),
        inFlight: stateAction.describe('For Release.'),
        retrying: stateAction.describe('For Retry now.'),
      })
      .partial()
      .default({})
      .describe('Another action for one state, or `{ unavailable: REASON }`.'),
    notify: z
      .strictObject({
        channel: z.string().describe('Its channel.'),
        payload: z.string().default('').describe('Its payload.'),
      })
      .optional()
      .describe('Sends a `NOTIFY` with each batch.'),
  })
  .refine(hasOneAction, oneAction);

const purge = z.strictObject({
  minAge: duration.optional().describe('No purge may take younger rows.'),
  dropPartitions: z.boolean().default(false).describe('Lets a purge by age drop whole partitions.'),
});

/** How rows are repaired. An approval is bound to these settings, as to the mapping. */
export const repairSettings = {
  replay: replay
    .optional()
    .describe('How a row is handed back to the relay: one of `set`, `move`, `copy` and `call`.'),
  discard: action.optional().describe('How a row is given up. Without it, a discard archives and deletes.'),
  purge: purge.optional().describe('Applies to every purge.'),
};

/** The state's own action or reason, or else the general action. */
export function replayFrom(settings: z.infer<typeof replay>, state: State): z.infer<typeof stateAction> {
  const hasOwn = state === 'sent' || state === 'inFlight' || state === 'retrying';
  return (hasOwn && settings.from[state]) || settings;
}

export const approvalSettings = z.strictObject({
  approvers: count.default(1).describe('How many people besides the requester must agree.'),
  waiveUpTo: count
    .default(0)
    .describe('Rows that everyone together may replay without approval within `window`.'),
  waiveDiscardsUpTo: count.default(0).describe('The same for discards.'),
  window: duration.prefault('1h').describe('The period of those allowances.'),
  expiry: duration.prefault('4h').describe('How long a dry run or a request stays valid.'),
  breakGlass: role.exclude(['viewer']).default('admin').describe('The least role that may skip approval.'),
});

export const paceSettings = z.strictObject({
  rowsPerSecond: positiveCount.nullable().default(500).describe("A replay's top speed. `null` is no limit."),
  canary: count.default(20).describe('The rows that a replay tries first.'),
  canaryAbove: count.default(1000).describe('An API request for more rows gets a canary by default.'),
  canaryTimeout: duration.prefault('2m').describe('A replay pauses if its canary takes longer.'),
  maxDeadShare: z.coerce
    .number()
    .min(0)
    .max(1)
    .default(0.2)
    .describe('A replay pauses if a larger share dies again.'),
  followFor: duration.prefault('24h').describe('How long replayed rows are followed.'),
  backlogCeiling: positiveCount.optional().describe('A replay waits while the backlog is larger.'),
  yield: flag.default(true).describe('A run slows down for the other work of its server.'),
  maxDelay: duration
    .prefault('3ms')
    .describe('How much longer a commit or a statement of the relay may take.'),
  maxReplicaLag: duration
    .prefault('30s')
    .describe('A purge waits while a standby is further behind. At half of it, every run slows down.'),
  maxSlotMegabytes: positiveCount
    .default(4096)
    .describe('A purge waits while a replication slot keeps more WAL.'),
});
