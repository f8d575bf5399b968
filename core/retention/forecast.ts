import type { Forecast } from '@/contract/api/retention';
import { agesOf } from '@/contract/config/retention';
import { type State, stateLabels } from '@/contract/states';
import { countOf } from '@/contract/wording';
import type { Context } from '@/core/context';
import { findApproval, mostRowsOf, requireRetention } from '@/core/policies/approval';
import { ticksAfter } from '@/core/policies/schedule';
import { readProtection } from '@/core/protection/read-protection';
import { unconsumedWarnings } from '@/core/protection/unconsumed-warnings';
import { type Group, isGroup, type Source, type SourceOrGroup } from '@/core/sources/source';
import { type Figure, unknownFigure } from '@/contract/figure';
import { eachMember, until } from '@/core/sources/each-member';

interface Counted {
  rows: Figure;
  warnings: string[];
}

async function countAtRun(
  context: Context,
  source: Source,
  { state, age }: { state: State; age: number },
  untilRun: number,
): Promise<Counted> {
  const retention = requireRetention(source);
  const protection = await readProtection(context, source, retention);
  const byType = Object.entries(state === 'sent' ? retention.byType : {}).map(
    ([type, typeAge]) => [type, typeAge - untilRun] as const,
  );
  const cutoffs = await source.outbox.changes.cutoffs(age - untilRun, Object.fromEntries(byType));
  const selection = { repair: 'purge' as const, state, cutoffs, protection };
  const { rows, quality } = await source.outbox.sweeps.count(selection);
  const warnings = (await unconsumedWarnings(context, source, selection, age)).map(({ message }) => message);
  return { rows: { value: rows, quality, at: context.now().toISOString() }, warnings };
}

function sumOverMembers({ now }: Context, { members, problems }: Group, figures: Figure[]): Figure {
  const missing = members.length - figures.length;
  const gap = missing > 0 ? `${countOf(missing, 'member')} could not be counted.` : problems[0];
  if (figures.length === 0) return unknownFigure(gap ?? 'The group has no members.');
  const sum = { value: figures.reduce((all, { value }) => all + (value ?? 0), 0), at: now().toISOString() };
  if (gap) return { ...sum, quality: 'atLeast', reason: gap };
  return { ...sum, quality: figures.find(({ quality }) => quality !== 'exact')?.quality ?? 'exact' };
}

const mostMemberWarnings = 3;

async function countInMembers(
  context: Context,
  group: Group,
  count: (member: Source) => Promise<Counted>,
): Promise<Counted> {
  const { answers } = await eachMember(group.members, count, { goesOn: until(group.settings.searchTimeout) });
  const warnings = answers.flatMap(({ source, value }) =>
    value.warnings.map((text) => `In ${source.member}: ${text}`),
  );
  const more = warnings.splice(mostMemberWarnings).length;
  return {
    rows: sumOverMembers(
      context,
      group,
      answers.map(({ value }) => value.rows),
    ),
    warnings: more > 0 ? [...warnings, `Other members have ${countOf(more, 'more warning')}.`] : warnings,
  };
}

/** What the policy's next run would delete, of the rows that are there now. */
export async function readForecast(context: Context, source: SourceOrGroup): Promise<Forecast> {
  const retention = requireRetention(source);
  const now = context.now();
  const [runAt = now] = ticksAfter(retention, now);
  const approved = await findApproval(context, source);
  const mostRows = approved ? await mostRowsOf(context, source, approved) : retention.mostRows;
  const items = [];
  const warnings = [];
  for (const aged of agesOf(retention)) {
    const count = (member: Source): Promise<Counted> =>
      countAtRun(context, member, aged, runAt.getTime() - now.getTime());
    const counted = await (isGroup(source) ? countInMembers(context, source, count) : count(source));
    if (mostRows !== undefined && (counted.rows.value ?? 0) > mostRows)
      warnings.push(
        `The ${stateLabels[aged.state]} rows are more than the ${countOf(mostRows, 'row')} that a run may delete, so their purge will wait for a person.`,
      );
    warnings.push(...counted.warnings);
    items.push({ state: aged.state, rows: counted.rows });
  }
  return { runAt: runAt.toISOString(), items, ...(warnings.length > 0 && { warnings }) };
}
