import { eq } from 'drizzle-orm';
import type { Health } from '@/contract/health';
import { type Context, requireSource } from '@/core/context';
import { isSamplersFinding } from '@/core/health/findings/ruled-out';
import type { SamplerState } from '@/core/health/sampler/state';
import { readSubjects } from '@/core/reconciliation/readings';
import { checkReport, inboxReport } from '@/core/reconciliation/reports';
import type { Condition } from '@/db/schema/alerts';
import { healthReadings } from '@/db/schema/health';
import { judgeOf, type LiveConfigs } from './alert-configs';
import { findingInKey, whyBelowThreshold } from './rule-conditions';

const withdrawn = 'The config no longer has what this alert watched.';
const findingIsGone = 'The latest reading shows that this is over.';

async function isRuledOut(context: Context, source: string, code: string): Promise<boolean> {
  const [reading] = await context.store
    .select({ state: healthReadings.memory })
    .from(healthReadings)
    .where(eq(healthReadings.sourceId, requireSource(context, source).id));
  return (reading?.state as SamplerState | undefined)?.ruledOut?.includes(code) ?? false;
}

/** For the finding of an inbox or a check. */
async function whySubjectIsClear(
  context: Context,
  configs: LiveConfigs,
  source: string,
  { code, subject }: { code: string; subject: string },
): Promise<string | undefined> {
  const { inboxes, checks } = await readSubjects(context, [requireSource(context, source)]);
  const found = [...inboxes, ...checks].find(({ kind, name }) => `${kind} ${name}` === subject);
  if (!found) {
    const isElsewhere = configs.all.some(
      ({ sources }) => Object.hasOwn(sources, source) && sources[source]?.includes(subject),
    );
    return configs.isComplete && !isElsewhere ? withdrawn : undefined;
  }
  const { value, quality } =
    found.kind === 'inbox' ? inboxReport(found).unconsumed : checkReport(found).violations;
  const isClear = code === 'reconciliation-failing' ? value !== null : value === 0 && quality === 'exact';
  return isClear ? findingIsGone : undefined;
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
  { key, condition: { source, rule: name, message } }: { key: string; condition: Condition },
): Promise<string | undefined> {
  // An operation's condition is read from the store, which every replica sees.
  if (name === null) return message;
  if (!judgeOf(configs, source, name)) return configs.isComplete ? withdrawn : undefined;
  const rule = context.config.alerts.rules[name];
  if (!rule || !health || health.stale || health.sampledAt === null) return undefined;

  const finding = findingInKey(key, source, name);
  // The rule has been rewritten, from a figure to findings or the other way.
  if (Boolean(finding) !== Boolean(rule.findings)) return withdrawn;
  if (!finding) return whyBelowThreshold(rule, health, requireSource(context, source).settings);

  const raised = health.findings.find(
    ({ code, subject = '' }) => code === finding.code && subject === finding.subject,
  );
  if (raised) return `The finding is now a ${raised.severity} one, and the rule does not cover it.`;
  if (reconciliationCodes.includes(finding.code)) return whySubjectIsClear(context, configs, source, finding);
  // The findings of other subjects, such as retention, come from the store alone.
  const isGone = !isSamplersFinding(finding.code) || (await isRuledOut(context, source, finding.code));
  return isGone ? findingIsGone : undefined;
}
