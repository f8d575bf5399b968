import { z } from 'zod';
import { day, describeDuration, duration } from '@/contract/duration';
import { kindsThat } from '@/contract/kinds';
import { openQuestion } from '@/contract/open-question';
import { autoReplaySettings } from './auto-replay';
import { healthSettings } from './health';
import { mappingSettings } from './mapping';
import { messageSettings } from './messages';
import { reconciliationSettings } from './reconciliation';
import { approvalSettings, paceSettings, repairSettings } from './repairs';
import { retentionSettings } from './retention';
import { flag, postgresUrl } from './values';
import {
  anyMemberSchema,
  hasSchema,
  labelsSettings,
  mayBeMember,
  type MembersSettings,
  membersSettings,
} from './members';

const sentences = z.array(z.string()).default([]);

export const sourceName = z
  .string()
  .regex(
    /^[\p{L}\p{N}_][\p{L}\p{N}_.-]{0,99}$/u,
    'expected a name of letters, digits, dots, dashes and underscores',
  );

/** A source once its preset, if it names one, has been applied. */
export const sourceSettings = z.strictObject({
  url: postgresUrl.describe("The database's URL."),
  renamedFrom: sourceName.optional().describe('Its earlier name, whose history it takes over.'),
  members: membersSettings.optional().describe('Makes the source a group.'),
  labels: labelsSettings.default({}).describe('Names and values that route alerts and filter the overview.'),
  writable: flag.default(false).describe('Allows repairs.'),
  allow: z
    .array(z.enum(kindsThat('needsAllow')))
    .default([])
    .describe('Turns on `edit`, `correct` or `erase`.'),
  preset: z.string().optional().describe("A library's ready-made mapping."),
  with: z.record(z.string(), z.unknown()).optional().describe("The preset's parameters."),
  ...mappingSettings,
  ...repairSettings,
  ...healthSettings,
  ...messageSettings,
  ...reconciliationSettings,
  approval: approvalSettings.prefault({}).describe('Who must agree to an operation.'),
  pace: paceSettings.prefault({}).describe('How fast operations run, and when they stop themselves.'),
  retention: retentionSettings.optional().describe('A policy that purges on a schedule.'),
  autoReplay: autoReplaySettings.describe('A list of rules that replay dead rows unattended.'),
  pruneAfter: duration
    .refine(
      (value) => value >= 2 * day,
      'expected at least 2d, since a failover makes the console check the last day',
    )
    .optional()
    .describe("When an ended operation's list of rows is deleted. Its totals and its undo stay."),
  assumptions: sentences.describe("Sentences for the source's page."),
  openQuestions: z.array(openQuestion).default([]).describe('A list of doubts about the mapping.'),
  warnings: z
    .strictObject({
      replay: sentences.describe('For replays.'),
      discard: sentences.describe('For discards.'),
      purge: sentences.describe('For purges.'),
    })
    .prefault({})
    .describe('Sentences to show in dry runs.'),
  unavailable: z
    .record(z.string(), z.string())
    .default({})
    .describe(
      'Reasons, by name, why a state, column or repair is missing. `discard.inFlight` refuses one state; `delivery` says that a vanished row may be undelivered.',
    ),
});
export type SourceSettings = z.infer<typeof sourceSettings> & {
  /** What the same config meant under each release whose preset has since been corrected. No file can set it. */
  underEarlierPresets?: SourceSettings[];
  /** For a member: its name, and its group's `members`. No file can set it. */
  membership?: { member: string; members: MembersSettings };
};

/** A group with `members.urls` needs no `url`. It is given that of its first shard, which nothing connects through. */
export const configuredSource = sourceSettings
  .partial({ url: true })
  .transform(({ url, ...settings }, check): SourceSettings => {
    const first = Object.values(settings.members?.urls ?? {})[0] ?? url;
    if (first !== undefined) return { url: first, ...settings };
    check.addIssue({ code: 'custom', path: ['url'], message: 'expected a PostgreSQL URL' });
    return z.NEVER;
  });

export function checkMembers(
  { sources }: { sources: Record<string, SourceSettings> },
  check: z.RefinementCtx,
): void {
  for (const [group, { members, table, preset }] of Object.entries(sources)) {
    if (!members) continue;
    const refuse = (path: string[], message: string): void =>
      check.addIssue({ code: 'custom', path: ['sources', ...path], message });
    if (members.schemas !== undefined && hasSchema(table) && !table.startsWith(`"${anyMemberSchema}".`))
      refuse(
        [group, 'table'],
        `names a schema, so all members would read the same table; leave the schema out${preset ? ', here and in `with`' : ''}`,
      );
    for (const name of Object.keys(sources))
      if (name.startsWith(`${group}.`) && mayBeMember(members, name.slice(group.length + 1)))
        refuse([name], `a member of the group ${group} could have this name too; rename one of them`);
  }
}

export function checkPurgeAges(
  { sources }: { sources: Record<string, SourceSettings> },
  check: z.RefinementCtx,
): void {
  for (const [name, { purge, retention }] of Object.entries(sources)) {
    const minAge = purge?.minAge;
    if (minAge === undefined || !retention) continue;
    const { keep, keepDiscarded, keepDead, byType } = retention;
    const ages = [keep, keepDiscarded, keepDead, ...Object.values(byType)];
    if (ages.some((age) => age !== undefined && age < minAge))
      check.addIssue({
        code: 'custom',
        path: ['sources', name, 'retention'],
        message: `must keep every row for at least ${describeDuration(minAge)}, the source's \`purge.minAge\``,
      });
  }
}

export function checkRenames(
  { sources }: { sources: Record<string, SourceSettings> },
  check: z.RefinementCtx,
): void {
  const claims = new Map<string, string>();
  for (const [name, { renamedFrom }] of Object.entries(sources)) {
    if (renamedFrom === undefined) continue;
    const refuse = (message: string): void =>
      check.addIssue({ code: 'custom', path: ['sources', name, 'renamedFrom'], message });
    const rival = claims.get(renamedFrom);
    if (Object.hasOwn(sources, renamedFrom))
      refuse(`${renamedFrom} is still a source in this config; remove that source, or this setting`);
    else if (rival)
      refuse(`${rival} is renamed from ${renamedFrom} too; only one source can take over its history`);
    claims.set(renamedFrom, name);
  }
}
