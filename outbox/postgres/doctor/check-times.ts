import { sql } from 'drizzle-orm';
import type { Check } from '@/contract/api/doctor';
import { countOf } from '@/contract/wording';
import { boundedRows } from '@/outbox/postgres/bounded-rows';
import type { Transaction } from '@/outbox/postgres/connection';
import type { Mapping, Scope } from '@/outbox/postgres/mapping';
import type { TimeExpression } from '@/outbox/postgres/time';
import { mostCheckedRows } from './check-states';
import { finding, orPassed, tablesOf } from './finding';

/** More than clocks usually differ by, and less than the smallest difference between time zones (15 minutes). */
const toleranceSeconds = 300;
const furthestZoneSeconds = 26 * 3600;

interface Spread {
  future: number;
  secondsAhead: number | null;
  /** Whether even the latest lies in the 1970s, as seconds do when they are read as milliseconds. */
  ancient: boolean | null;
}

async function spreadOf(
  transaction: Transaction,
  { table, predicate }: Scope,
  time: TimeExpression,
): Promise<Spread | undefined> {
  const rows = await boundedRows(transaction, table, mostCheckedRows);
  // Compared as a number, because an epoch in the wrong unit can be too large for a timestamp.
  const seconds = sql`case when ${predicate} then case
    when ${time.stored} > ${time.fromInstant(sql`timestamptz '9999-01-01'`)} then null
    else extract(epoch from ${time.toInstant()})::float8 end end`;
  const beyond = sql`${predicate} and ${time.stored} > ${time.fromInstant(sql`timestamptz '9999-01-01'`)} and ${time.stored}::text <> 'infinity'`;
  const [spread] = await transaction.rows<Spread>(sql`
    select count(*) filter (where _oc_beyond or _oc_seconds > extract(epoch from now()) + ${toleranceSeconds}::int)::int as future,
      (max(_oc_seconds) - extract(epoch from now()))::float8 as "secondsAhead",
      max(_oc_seconds) between 1 and 3e8 as ancient
    from ${rows.select(sql`${seconds} as _oc_seconds, ${beyond} as _oc_beyond`)} _oc_rows`);
  return spread;
}

function futureText({ future, secondsAhead }: Spread, timezone: string): string {
  const rows = `lies in the future in ${countOf(future, 'row')}`;
  if (secondsAhead === null || secondsAhead < toleranceSeconds || secondsAhead > furthestZoneSeconds)
    return `${rows}, further than any time zone explains. Check that it is the right column and, for an epoch, its unit.`;
  const lead =
    secondsAhead < 5400
      ? countOf(Math.round(secondsAhead / 60), 'minute')
      : countOf(Math.round(secondsAhead / 3600), 'hour');
  return `${rows}, by up to ${lead}, so ages are too low. The application probably writes another time zone than ${timezone}: name it in \`timezone\`.`;
}

/** Whether the times of things that have happened lie in the past. */
export async function checkTimes(transaction: Transaction, mapping: Mapping): Promise<Check[]> {
  const findings: Check[] = [];
  for (const scope of tablesOf(mapping)) {
    for (const name of ['createdAt', 'finishedAt'] as const) {
      const time = scope.columns[name];
      const spread = time && (await spreadOf(transaction, scope, time));
      const subject = `\`columns.${name}\` of ${scope.table.name}`;
      if (spread?.future)
        findings.push(
          finding('times', 'warning', `${subject} ${futureText(spread, mapping.settings.timezone)}`),
        );
      if (spread?.ancient)
        findings.push(
          finding(
            'times',
            'warning',
            `${subject} lies in the 1970s in every row. Check the unit of its epoch.`,
          ),
        );
    }
  }
  if (!mapping.main.columns.createdAt)
    findings.push(finding('times', 'note', '`columns.createdAt` is not mapped, so ages are unknown.'));
  return orPassed('times', findings, 'No row was created or finished in the future.');
}
