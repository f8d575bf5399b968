import { and, eq, lte, ne } from 'drizzle-orm';
import { second } from '@/contract/duration';
import { isConsoleError } from '@/contract/errors';
import { type Context, findSource } from '@/core/context';
import { holdLease } from '@/core/leases';
import { maskerFor } from '@/core/masking/masker';
import { type Survey, surveyDeadRows } from '@/core/operations/automatic/sort-dead-rows';
import { resultOf } from '@/core/operations/result';
import { startStandingRun } from '@/core/operations/start-standing-run';
import { doneCount, type StoredOperation } from '@/core/operations/stored-operation';
import { overtakenToLeaveOut } from '@/core/operations/strategies/frozen-set/overtaken';
import { type ApprovedPolicy, findApproval, ofPolicy, retentionName } from '@/core/policies/approval';
import { repeat } from '@/core/repeat';
import type { Source } from '@/core/sources/source';
import { tasksByKey } from '@/core/tasks';
import { checkFilter } from '@/core/triage/check-filter';
import { type AutoReplayReading, policies } from '@/db/schema/retention';
import { readLatestRuns } from './latest-runs';
import { type BoundRule, requestOf, restAfter, rulesOf } from './rules';
import { passRulesToMembers } from './group-rules';

/** More failures in a row than this make no rest longer. */
const mostFailures = 20;

async function survey(context: Context, source: Source, rule: BoundRule): Promise<Survey> {
  const asked = {
    repair: 'replay' as const,
    state: 'dead' as const,
    filter: checkFilter(source.settings, rule.q),
  };
  const overtakenIds = await overtakenToLeaveOut(source, requestOf(source.settings, rule), asked);
  return surveyDeadRows(context, {
    source,
    rule,
    selection: { ...asked, showsNeighbours: true },
    overtakenIds,
  });
}

/** Failures count until a run works, or no row is left to take: the next outage starts afresh. */
function countFailures(runs: StoredOperation[], since: string): number {
  const hasFailed = (run: StoredOperation): boolean =>
    (run.stop !== null || run.status === 'failed') && run.createdAt.toISOString() >= since;
  const firstOther = runs.findIndex((run) => !hasFailed(run));
  return firstOther === -1 ? runs.length : firstOther;
}

/** While rows of the last run wait for the relay, another canary would show nothing. */
function isUnderWay(run: StoredOperation): boolean {
  const hasWaitingRows = run.delivered + run.undelivered < run.applied || doneCount(run) < run.selected;
  return !run.finishedAt || resultOf(run) === 'waiting' || (run.startedAt !== null && hasWaitingRows);
}

async function readRule(
  context: Context,
  source: Source,
  rule: BoundRule,
  policy: ApprovedPolicy,
  runs: StoredOperation[],
): Promise<AutoReplayReading> {
  const at = context.now().toISOString();
  const earlier = policy.reading ?? {
    at,
    ready: 0,
    exhausted: 0,
    outOfOrder: 0,
    failures: 0,
    restsUntil: null,
    clearAt: policy.approvedAt.toISOString(),
  };
  try {
    const { ready, exhausted, outOfOrder } = await survey(context, source, rule);
    const clearAt = ready === 0 && !runs.some(isUnderWay) ? at : earlier.clearAt;
    const failures = countFailures(runs, clearAt);
    const failedAt = failures > 0 ? runs[0]?.finishedAt : undefined;
    const restsUntil = failedAt
      ? new Date(failedAt.getTime() + restAfter(rule, failures)).toISOString()
      : null;
    return { at, ready, exhausted, outOfOrder, failures, restsUntil, clearAt, problem: null };
  } catch (error) {
    if (!isConsoleError(error)) throw error;
    return { ...earlier, problem: maskerFor(source.settings).text(error.message) };
  }
}

/** Reads the rule's dead rows, and starts a run if there are some that it may take now. An empty run is never started. */
export async function runRuleIfDue(context: Context, source: Source, rule: BoundRule): Promise<void> {
  const now = context.now();
  const policy = await findApproval(context, source, rule.name);
  if (!policy?.dueAt || policy.dueAt > now) return;
  const runs = await readLatestRuns(context, source, rule, mostFailures);
  const reading = await readRule(context, source, rule, policy, runs);
  const nextDueAt = new Date(now.getTime() + rule.every);
  const isResting = reading.restsUntil !== null && reading.restsUntil > now.toISOString();
  if (reading.ready > 0 && !reading.problem && !isResting && !runs.some(isUnderWay)) {
    const isDue = ({ dueAt }: ApprovedPolicy): boolean => dueAt !== null && dueAt <= now;
    await startStandingRun(context, source, {
      name: rule.name,
      isDue,
      requests: [requestOf(source.settings, rule)],
      nextDueAt,
    });
  }
  await context.store
    .update(policies)
    .set({ reading, dueAt: nextDueAt })
    .where(and(ofPolicy(policy), eq(policies.hash, rule.hash)));
}

async function findDueRules(context: Context): Promise<{ source: Source; rule: BoundRule }[]> {
  const due = await context.store
    .select({ sourceId: policies.sourceId, hash: policies.hash })
    .from(policies)
    .where(and(ne(policies.name, retentionName), lte(policies.dueAt, context.now())))
    .orderBy(policies.dueAt);
  return due.flatMap(({ sourceId, hash }) => {
    const source = findSource(context, sourceId);
    return source?.settings.writable
      ? rulesOf(context, source).flatMap((rule) => (rule.hash === hash ? [{ source, rule }] : []))
      : [];
  });
}

/** The members of a group that are on one server take turns. */
const turnOf = ({ id, group, outbox }: Source): string =>
  group === undefined ? id : `${group} ${outbox.address.server}`;

/** The scheduler of automatic replays. A source's rules read it one after the other, and a slow source holds up no other. */
export async function runAutoReplay(context: Context, signal: AbortSignal): Promise<void> {
  const ticks = tasksByKey(
    context,
    signal,
    'An automatic replay could not be started, and will be tried again',
  );
  async function runDue(due: { source: Source; rule: BoundRule }[]): Promise<void> {
    for (const { source, rule } of due)
      if (!signal.aborted && (await holdLease(context, `auto replay ${source.id}`)))
        await runRuleIfDue(context, source, rule);
  }
  await repeat(context, second, signal, async () => {
    for (const group of context.groups.values())
      if (group.settings.autoReplay.length > 0) await passRulesToMembers(context, group);
    const due = await findDueRules(context);
    for (const key of new Set(due.map(({ source }) => turnOf(source))))
      ticks.start(key, () => runDue(due.filter(({ source }) => turnOf(source) === key)));
  });
  await ticks.finished();
}
