import { inArray } from 'drizzle-orm';
import type { Health } from '@/contract/health';
import type { Context } from '@/core/context';
import { isSamplersFinding } from '@/core/health/findings/ruled-out';
import type { SamplerState } from '@/core/health/sampler/state';
import { areReadLately } from '@/core/health/stored-health';
import { readSubjects } from '@/core/reconciliation/readings';
import { checkReport, inboxReport } from '@/core/reconciliation/reports';
import { findMember, requireSourceOrGroup } from '@/core/sources/groups';
import { isGroup, type Source, type SourceOrGroup } from '@/core/sources/source';
import type { Condition } from '@/db/schema/alerts';
import { healthReadings } from '@/db/schema/health';
import { judgeOf, type LiveConfigs } from './alert-configs';
import { findingInKey, whyBelowThreshold } from './rule-conditions';

const withdrawn = 'The config no longer has what this alert watched.';
const findingIsGone = 'The latest reading shows that this is over.';

async function isRuledOut({ store }: Context, sources: Source[], code: string): Promise<boolean> {
  const readings = await store
    .select({ state: healthReadings.memory })
    .from(healthReadings)
    .where(
      inArray(
        healthReadings.sourceId,
        sources.map(({ id }) => id),
      ),
    );
  return (
    readings.filter(({ state }) => (state as SamplerState).ruledOut?.includes(code)).length === sources.length
  );
}

/** For the finding of an inbox or a check. */
async function whySubjectIsClear(
  context: Context,
  configs: LiveConfigs,
  source: string,
  witnesses: Source[],
  { code, subject }: { code: string; subject: string },
): Promise<string | undefined> {
  const { inboxes, checks } = await readSubjects(context, witnesses);
  const found = [...inboxes, ...checks].filter(({ kind, name }) => `${kind} ${name}` === subject);
  if (found.length === 0) {
    const isElsewhere = configs.all.some(
      ({ sources }) => Object.hasOwn(sources, source) && sources[source]?.includes(subject),
    );
    return configs.isComplete && !isElsewhere ? withdrawn : undefined;
  }
  const isClear = found.every((one) => {
    const { value, quality } =
      one.kind === 'inbox' ? inboxReport(one).unconsumed : checkReport(one).violations;
    return code === 'reconciliation-failing' ? value !== null : value === 0 && quality === 'exact';
  });
  return isClear ? findingIsGone : undefined;
}

/** The sources that must show a finding to be over: in a group, the members that have had it. Undefined if one cannot. */
async function witnessesOf(
  context: Context,
  source: SourceOrGroup,
  raisedIn: string[] = [],
): Promise<Source[] | undefined> {
  if (!isGroup(source)) return [source];
  const members = raisedIn.flatMap((member) => findMember(context, source, member) ?? []);
  return (await areReadLately(context, members)) ? members : undefined;
}

const reconciliationCodes = ['reconciliation-failing', 'never-consumed', 'check-violated'];

/**
 * For a firing alert whose condition was not seen this time: the sentence with which it is resolved, or undefined if
 * nothing shows that it is over.
 */
export async function whyResolved(
  context: Context,
  configs: LiveConfigs,
  health: Health | undefined,
  { key, condition: { source, rule: name, message, raisedIn } }: { key: string; condition: Condition },
): Promise<string | undefined> {
  // An operation's condition is read from the store, which every replica sees.
  if (name === null) return message;
  if (!judgeOf(configs, source, name)) return configs.isComplete ? withdrawn : undefined;
  const rule = context.config.alerts.rules[name];
  if (!rule || !health || health.stale || health.sampledAt === null) return undefined;

  const finding = findingInKey(key, source, name);
  // The rule has been rewritten, from a figure to findings or the other way.
  if (Boolean(finding) !== Boolean(rule.findings)) return withdrawn;
  const watched = requireSourceOrGroup(context, source);
  if (!finding) return whyBelowThreshold(rule, health, watched.settings);

  const raised = health.findings.find(
    ({ code, subject = '' }) => code === finding.code && subject === finding.subject,
  );
  if (raised) return `The finding is now a ${raised.severity} one, and the rule does not cover it.`;
  const witnesses = await witnessesOf(context, watched, raisedIn);
  if (!witnesses) return undefined;
  if (witnesses.length === 0)
    return raisedIn ? 'The members that had this have left the group.' : findingIsGone;
  if (reconciliationCodes.includes(finding.code))
    return whySubjectIsClear(context, configs, source, witnesses, finding);
  // The findings of other subjects, such as retention, come from the store alone.
  const isGone = !isSamplersFinding(finding.code) || (await isRuledOut(context, witnesses, finding.code));
  return isGone ? findingIsGone : undefined;
}
