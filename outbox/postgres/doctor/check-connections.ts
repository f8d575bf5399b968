import { sql } from 'drizzle-orm';
import type { Check } from '@/contract/api/doctor';
import { countOf } from '@/contract/wording';
import type { Demand } from '@/outbox/server';
import type { Transaction } from '@/outbox/postgres/connection';
import { finding } from './finding';

interface Limit {
  name: string;
  most: number;
  /** Held by clients other than the console. */
  used: number;
}

/** The server's limit, less what it keeps for superusers, and those of the database and the role if they have any. */
function readLimits(transaction: Transaction): Promise<Limit[]> {
  // Another role's sessions show no type, but only a client's has both a database and a user.
  return transaction.rows<Limit>(sql`
    with _oc_others as (
      select datname, usename from pg_stat_activity
       where datname is not null and usename is not null and coalesce(backend_type, 'client backend') = 'client backend'
         and application_name is distinct from current_setting('application_name')),
    _oc_role as (select rolconnlimit, rolsuper from pg_roles where rolname = session_user)
    select 'max_connections' as name,
           current_setting('max_connections')::int - current_setting('superuser_reserved_connections')::int
             - coalesce(current_setting('reserved_connections', true)::int, 0) as most,
           (select count(*) from _oc_others)::int as used
    union all
    select 'the database''s CONNECTION LIMIT', datconnlimit, (select count(*) from _oc_others where datname = current_database())::int
      from pg_database, _oc_role where datname = current_database() and datconnlimit >= 0 and not rolsuper
    union all
    select 'the role''s CONNECTION LIMIT', rolconnlimit, (select count(*) from _oc_others where usename = session_user)::int
      from _oc_role where rolconnlimit >= 0 and not rolsuper`);
}

/** Beyond this share of a server's connections, the console leaves the application too little to grow into. */
const mostShare = 0.5;

export async function checkConnections(
  transaction: Transaction,
  { maxConnections, replicas }: Demand,
): Promise<Check[]> {
  const worst = maxConnections * (replicas ?? 1);
  const opens = `The console opens at most ${countOf(worst, 'connection')} to this server ${
    replicas === undefined
      ? 'from each replica'
      : `(${countOf(replicas, 'replica')} with \`maxConnections: ${maxConnections}\`)`
  }`;
  const describe = ({ name, most, used }: Limit): string =>
    `${opens}; ${name} allows ${most}, and other clients hold ${used}.`;
  const limits = await readLimits(transaction);
  const tight = limits.filter(
    ({ name, most, used }) => worst > most - used || (name === 'max_connections' && worst > most * mostShare),
  );
  if (tight.length === 0)
    return limits.slice(0, 1).map((limit) => finding('connection', 'ok', describe(limit)));
  const advice =
    'The console or the application could be refused. Lower `maxConnections`, or raise that limit.';
  return tight.map((limit) => finding('connection', 'warning', `${describe(limit)} ${advice}`));
}
