import { and, gte, isNotNull, isNull, lte, or } from 'drizzle-orm';
import type { ParsedInputOf } from '@/contract/api/endpoint';
import {
  longestPostMortemMs,
  type PostMortem,
  type postMortemEndpoints,
  type SourceAccount,
} from '@/contract/api/post-mortem';
import { invalidFields, isConsoleError } from '@/contract/errors';
import { limits } from '@/contract/limits';
import { readAlertsBetween } from '@/core/alerts/resolved-alerts';
import type { Context } from '@/core/context';
import { readHistoryBetween } from '@/core/health/history';
import { summarizeOperation } from '@/core/operations/describe-operation';
import { operationColumns, type StoredOperation } from '@/core/operations/stored-operation';
import { requireSourceOrGroup } from '@/core/sources/groups';
import { isGroup, type SourceOrGroup } from '@/core/sources/source';
import { listCauses } from '@/core/triage/list-causes';
import { operations } from '@/db/schema/operations';
import { isSourceOrItsMember } from '@/db/schema/sources';
import { readFindingsBetween } from './finding-periods';
import { peakOf, timeToApprove, timeToDetect, timeToDrain, withLatestReading } from './times';
import { readHealth } from '@/core/health/read-health';

const most = limits.postMortemItems;
const mostCauses = 10;

/** Those that were requested and open at some time in the range, without a policy's runs that found nothing. */
function readOperationsBetween(
  { store }: Context,
  source: SourceOrGroup,
  from: Date,
  to: Date,
): Promise<StoredOperation[]> {
  const { submittedAt, finishedAt, selected, parentId, policyHash } = operations;
  return store
    .select(operationColumns)
    .from(operations)
    .where(
      and(
        isSourceOrItsMember(operations.sourceId, source.id),
        isGroup(source) ? isNull(parentId) : undefined,
        isNotNull(submittedAt),
        lte(submittedAt, to),
        or(isNull(finishedAt), gte(finishedAt, from)),
        or(and(isNull(policyHash), isNull(parentId)), gte(selected, 1)),
      ),
    )
    .orderBy(operations.number)
    .limit(most + 1);
}

/** A row's error is gone once it has been delivered, so the causes of the past are those that dry runs recorded. */
async function readCauses(
  context: Context,
  source: SourceOrGroup,
  requested: StoredOperation[],
  gaps: string[],
): Promise<SourceAccount['causes']> {
  const now = await (
    source.settings.states.dead === undefined
      ? undefined
      : listCauses(context, { name: source.name, state: 'dead' })
  )?.catch((error: unknown) => {
    if (!isConsoleError(error)) throw error;
    gaps.push(`The dead rows of ${source.name} cannot be read now. ${error.message}`);
  });
  if (now?.quality === 'atLeast')
    gaps.push(`Not all dead rows of ${source.name} could be read, so their counts are lower bounds.`);
  const causes = new Map<string, SourceAccount['causes'][number]>(
    now?.items.map(({ template, count }) => [template, { template, selected: 0, deadNow: count }]),
  );
  for (const { label: template, count } of requested.flatMap(({ preview }) => preview?.byCause ?? [])) {
    const cause = causes.get(template) ?? { template, selected: 0, deadNow: now ? 0 : null };
    causes.set(template, { ...cause, selected: cause.selected + count });
  }
  const rowsOf = ({ selected, deadNow }: SourceAccount['causes'][number]): number =>
    selected + (deadNow ?? 0);
  if (causes.size > mostCauses)
    gaps.push(`Only the ${mostCauses} largest causes of ${source.name} are listed.`);
  return [...causes.values()].sort((a, b) => rowsOf(b) - rowsOf(a)).slice(0, mostCauses);
}

function rangeOf(now: Date, input: { from: string; to?: string }): [from: Date, to: Date] {
  const [from, to] = [
    new Date(input.from),
    new Date(Math.min(Date.parse(input.to ?? now.toISOString()), now.getTime())),
  ];
  if (from > to) throw invalidFields({ path: 'from', problem: 'must be in the past.' });
  if (to.getTime() - from.getTime() > longestPostMortemMs)
    throw invalidFields({
      path: 'from',
      problem: `a post-mortem spans at most ${limits.postMortemDays} days.`,
    });
  return [from, to];
}

export async function readPostMortem(
  context: Context,
  input: ParsedInputOf<typeof postMortemEndpoints.getPostMortem>,
): Promise<PostMortem> {
  const names = [...new Set(input.sources.split(',').map((name) => name.trim()))];
  const sources = names.map((name) => requireSourceOrGroup(context, name));
  const now = context.now();
  const [from, to] = rangeOf(now, input);
  const report: PostMortem = {
    from: from.toISOString(),
    to: to.toISOString(),
    at: now.toISOString(),
    sources: [],
    findings: [],
    alerts: [],
    operations: [],
    gaps: [],
  };

  for (const source of sources) {
    const { name } = source;
    const cut = <Item>(items: Item[], noun: string): Item[] => {
      if (items.length > most)
        report.gaps.push(`Only ${most} ${noun} of ${name} are listed. Choose a shorter range.`);
      return items.slice(0, most);
    };
    if (!isGroup(source) && source.group)
      report.gaps.push(`The findings and alerts of ${name} are recorded for its group, and are not listed.`);
    const findings = cut(await readFindingsBetween(context, [source], from, to, most + 1), 'findings');
    const alerts = cut(await readAlertsBetween(context, [name], from, to, most + 1), 'alerts');
    const requested = cut(await readOperationsBetween(context, source, from, to), 'operations');
    const summaries = requested.map(summarizeOperation);
    const history = await readHistoryBetween(context, source, from, to);
    report.sources.push({
      source: name,
      history,
      peaks: { backlog: peakOf(history, 'backlog'), dead: peakOf(history, 'dead') },
      times: {
        detect: timeToDetect(findings, alerts, report.from),
        approve: timeToApprove(summaries, report.at),
        drain: timeToDrain(withLatestReading(history, await readHealth(context, name), to)),
      },
      causes: await readCauses(context, source, requested, report.gaps),
    });
    report.findings.push(...findings);
    report.alerts.push(...alerts);
    report.operations.push(
      ...summaries.filter(({ id }) => !report.operations.some((other) => other.id === id)),
    );
  }
  report.findings.sort((a, b) => a.firstSeenAt.localeCompare(b.firstSeenAt));
  report.alerts.sort((a, b) => a.firedAt.localeCompare(b.firedAt));
  report.operations.sort((a, b) => a.createdAt.localeCompare(b.createdAt));
  return report;
}
