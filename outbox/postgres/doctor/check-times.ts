import { type SQL, sql } from 'drizzle-orm';
import type { Check } from '@/contract/api/doctor';
import { countOf } from '@/contract/wording';
import { boundedRows } from '@/outbox/postgres/bounded-rows';
import type { Transaction } from '@/outbox/postgres/connection';
import { type Mapping, type Scope, scopesIn } from '@/outbox/postgres/mapping';
import { allOf, anyOf, isNotTrue } from '@/outbox/postgres/sql';
import { isMisdated, type TimeExpression } from '@/outbox/postgres/time';
import { mostCheckedRows } from './check-states';
import { finding, orPassed, tablesOf } from './finding';

/** More than clocks usually differ by, and less than the smallest difference between time zones (15 minutes). */
const toleranceSeconds = 300;
const furthestZoneSeconds = 26 * 3600;

interface Spread {
  future: number;
  secondsAhead: number | null;
  /** The rows whose time is too early to be real, and all that have one. */
  misdated: number;
  dated: number;
}

async function spreadOf(
  transaction: Transaction,
  { table, predicate }: Scope,
  time: TimeExpression,
  isSet: SQL,
): Promise<Spread | undefined> {
  const rows = await boundedRows(transaction, table, mostCheckedRows);
  // Compared as a number, because an epoch in the wrong unit can be too large for a timestamp.
  const seconds = sql`case when ${predicate} then case
    when ${time.stored} > ${time.fromInstant(sql`timestamptz '9999-01-01'`)} then null
    else extract(epoch from ${time.toInstant()})::float8 end end`;
  const beyond = sql`${predicate} and ${time.stored} > ${time.fromInstant(sql`timestamptz '9999-01-01'`)} and ${time.stored}::text <> 'infinity'`;
  const misdated = allOf(predicate, isSet, isMisdated(time));
  const [spread] = await transaction.rows<Spread>(sql`
    select count(*) filter (where _oc_beyond or _oc_seconds > extract(epoch from now()) + ${toleranceSeconds}::int)::int as future,
      (max(_oc_seconds) - extract(epoch from now()))::float8 as "secondsAhead",
      count(*) filter (where _oc_misdated)::int as misdated, count(_oc_seconds)::int as dated
    from ${rows.select(sql`${seconds} as _oc_seconds, ${beyond} as _oc_beyond, ${misdated} as _oc_misdated`)} _oc_rows`);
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

function misdatedText({ misdated, dated }: Spread): string {
  const rows = misdated === dated ? 'every row' : countOf(misdated, 'row');
  return `lies in the 1970s in ${rows}, or before, so ages are too high and a purge by age takes rows however new they are. Check that the application sets it and, for an epoch, its unit.`;
}

/** Until a row is finished, some relays keep 0 in its finish time. */
function isFinished(mapping: Mapping, { table }: Scope): SQL {
  const waiting = scopesIn(mapping, table).filter(({ state }) => state === 'pending' || state === 'inFlight');
  return isNotTrue(anyOf(...waiting.map(({ predicate }) => predicate)));
}

/** Whether the times of things that have happened lie in the past, and not at the start of the epoch. */
export async function checkTimes(transaction: Transaction, mapping: Mapping): Promise<Check[]> {
  const findings: Check[] = [];
  for (const scope of tablesOf(mapping)) {
    for (const name of ['createdAt', 'finishedAt'] as const) {
      const time = scope.columns[name];
      const isSet = name === 'finishedAt' ? isFinished(mapping, scope) : sql`true`;
      const spread = time && (await spreadOf(transaction, scope, time, isSet));
      const subject = `\`columns.${name}\` of ${scope.table.name}`;
      if (spread?.future)
        findings.push(
          finding('times', 'warning', `${subject} ${futureText(spread, mapping.settings.timezone)}`),
        );
      if (spread?.misdated) findings.push(finding('times', 'warning', `${subject} ${misdatedText(spread)}`));
    }
  }
  if (!mapping.main.columns.createdAt)
    findings.push(finding('times', 'note', '`columns.createdAt` is not mapped, so ages are unknown.'));
  return orPassed('times', findings, 'No row was created or finished in the future, or in the 1970s.');
}
