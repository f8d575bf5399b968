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
  url: postgresUrl,
  /** Its earlier name, whose history, holds, approvals and archives it takes over. */
  renamedFrom: sourceName.optional(),
  members: membersSettings.optional(),
  /** They route alerts and filter the overview. */
  labels: labelsSettings.default({}),
  writable: flag.default(false),
  /** The kinds of operation that are off unless they are listed here. */
  allow: z.array(z.enum(kindsThat('needsAllow'))).default([]),
  preset: z.string().optional(),
  with: z.record(z.string(), z.unknown()).optional(),
  ...mappingSettings,
  ...repairSettings,
  ...healthSettings,
  ...messageSettings,
  ...reconciliationSettings,
  approval: approvalSettings.prefault({}),
  pace: paceSettings.prefault({}),
  retention: retentionSettings.optional(),
  autoReplay: autoReplaySettings,
  /** How long after an operation's end its list of rows is kept. Default: for ever. */
  pruneAfter: duration
    .refine(
      (value) => value >= 2 * day,
      'expected at least 2d, since a failover makes the console check the last day',
    )
    .optional(),
  /** What the mapping takes for granted or leaves open; shown on the source's page. */
  assumptions: sentences,
  /** Each figure that a question `affects` says so. */
  openQuestions: z.array(openQuestion).default([]),
  /** Shown in each dry run of that kind. */
  warnings: z.strictObject({ replay: sentences, discard: sentences, purge: sentences }).prefault({}),
  /**
   * Why a state, a column or a kind of operation is not mapped, keyed by its name. The screens show the reason.
   * Under `delivery`, why a replayed row that has vanished may not have been delivered.
   * `discard.inFlight` and the like give a reason for the rows of one state.
   */
  unavailable: z.record(z.string(), z.string()).default({}),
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
