// Giving up a claim must not take a row from a worker that is still sending it.
import { type SQL, sql } from 'drizzle-orm';
import type { SourceSettings } from '@/contract/config/source';
import type { Change } from '@/outbox/changes';
import type { Column } from '@/outbox/postgres/catalog';
import type { Exclusion } from '@/outbox/postgres/dry-run/conditions';
import type { Scope } from '@/outbox/postgres/mapping';
import { allOf, anyOf } from '@/outbox/postgres/sql';

export const givesUpClaims = ({ repair, state }: Change): boolean =>
  repair === 'discard' && state === 'inFlight';

const namesALease = /lock|lease|claim/i;
const namesAClaimTime = /lock|lease|claim|start|pick|heartbeat|update|modified/i;

const timesOf = ({ table }: Scope): Column[] =>
  table.columns.filter(({ type }) => type.startsWith('timestamp'));
const ago = (milliseconds: number): SQL =>
  sql`(now() - ${sql.raw(String(milliseconds))} * interval '1 millisecond')`;

/** Whether a row shows when it was claimed. If not, only watching it can show that its claim is old. */
export function datesClaims(scope: Scope): boolean {
  return !!scope.columns.leaseUntil || timesOf(scope).some(({ name }) => namesAClaimTime.test(name));
}

/** A lease decides. Without one, any recent time in the row may be that of the claim, or of a heartbeat. */
export function liveClaims(
  scope: Scope,
  { leaseGrace, claimTimeout }: SourceSettings['thresholds'],
): Exclusion[] {
  const { leaseUntil } = scope.columns;
  const recentTimes = timesOf(scope).map(({ name, sql: time }) =>
    // Other times, such as an expiry, lie far ahead in a stuck row too. A worker's clock may be a little ahead.
    allOf(
      sql`${time} > ${ago(claimTimeout)}`,
      namesALease.test(name) ? undefined : sql`${time} < ${ago(-claimTimeout)}`,
    ),
  );
  const recent = {
    reason: 'It was written within `thresholds.claimTimeout`, so its claim may be live',
    condition: allOf(leaseUntil && sql`${leaseUntil.stored} is null`, anyOf(...recentTimes)),
  };
  if (!leaseUntil) return [recent];
  const condition = sql`${leaseUntil.stored} >= ${leaseUntil.fromInstant(ago(leaseGrace))}`;
  return [{ reason: 'Its lease has not lapsed, so its claim is live', condition }, recent];
}
