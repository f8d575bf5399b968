import { desc, gt } from 'drizzle-orm';
import { type Figure, qualifiers } from '@/contract/figure';
import type { Health } from '@/contract/health';
import { memberNames } from '@/contract/member-names';
import { formatCount, formatSeconds } from '@/contract/quantities';
import { countOf } from '@/contract/wording';
import type { Context } from '@/core/context';
import { isIncluded, memberOf, partsOf } from '@/core/operations/group/parts';
import type { BriefOperation } from '@/core/operations/stored-operation';
import type { Stakes } from '@/db/schema/alerts';
import { operations } from '@/db/schema/operations';
import { sourceNameOf } from '@/db/schema/sources';

const mostNamed = 5;

async function readMembers({ store }: Context, request: BriefOperation): Promise<Stakes['members']> {
  const parts = await store
    .select({ source: sourceNameOf(operations.sourceId) })
    .from(operations)
    .where(partsOf(request, gt(operations.selected, 0), isIncluded))
    .orderBy(desc(operations.selected), operations.number);
  return { count: parts.length, largest: parts.slice(0, mostNamed).map((part) => memberOf(request, part)) };
}

function healthIn({ verdict, findings, stale, backlog, dead, oldestAgeSeconds }: Health): Stakes['health'] {
  const amount = ({ value, quality }: Figure): Figure =>
    stale ? { value: null, quality: 'unknown' } : { value, quality };
  const worst = findings.filter(({ severity }) => severity === verdict.level).map(({ code }) => code);
  return {
    verdict: verdict.level,
    findings: [...new Set(worst)],
    backlog: amount(backlog),
    dead: amount(dead),
    oldestAgeSeconds: amount(oldestAgeSeconds),
  };
}

function healthInWords({
  verdict,
  findings,
  backlog,
  dead,
  oldestAgeSeconds,
}: NonNullable<Stakes['health']>): string {
  const shown = ({ value, quality }: Figure, format: (value: number) => string = formatCount): string =>
    value === null ? 'unknown' : qualifiers[quality] + format(value);
  const causes = findings.length > 0 ? ` (${findings.join(', ')})` : '';
  const oldest = backlog.value === 0 ? '' : `, oldest ${shown(oldestAgeSeconds, formatSeconds)}`;
  return `Verdict: ${verdict}${causes}. Backlog: ${shown(backlog)}${oldest}. Dead rows: ${shown(dead)}.`;
}

export async function readStakes(
  context: Context,
  request: BriefOperation,
  reading?: Health,
): Promise<Stakes> {
  const { selected, submittedAt, expiresAt, hasParts } = request;
  const now = context.now();
  const waitedSeconds = Math.floor((now.getTime() - (submittedAt ?? now).getTime()) / 1000);
  const members = hasParts ? await readMembers(context, request) : undefined;
  const health = reading && healthIn(reading);
  const summary = [
    members &&
      `It covers ${countOf(members.count, 'member')}: ${memberNames(members.largest, mostNamed, members.count)}.`,
    health && healthInWords(health),
    waitedSeconds >= 60 && `It has waited ${formatSeconds(waitedSeconds)}.`,
    expiresAt && `It expires at ${expiresAt.toISOString().slice(0, 16).replace('T', ' ')} UTC.`,
  ];
  return {
    rows: selected,
    waitedSeconds,
    expiresAt: expiresAt?.toISOString() ?? null,
    members,
    health,
    summary: summary.filter(Boolean).join(' '),
  };
}
