import { sql } from 'drizzle-orm';
import { isConsoleError } from '@/contract/errors';
import type { Transaction } from '@/outbox/postgres/connection';
import { valueOf } from '@/outbox/postgres/discovery/conditions';
import { type Profile, readProfile } from '@/outbox/postgres/discovery/profile';
import type { Shape } from '@/outbox/postgres/discovery/shapes';
import { isLabel } from '@/outbox/postgres/discovery/status-column';
import { nodesIn, tokensOf } from '@/outbox/postgres/parser';
import { comparedValuesIn } from './expressions';
import { pickedRowsOf, valueAssignedTo } from './picked-rows';
import { readConditions, tracksDelivery } from './read-conditions';
import { readRelayQuery } from './read-relay-query';

const mostCandidates = 50;
const mostOffers = 2;

/** Statements of this database that name the table, the most frequent first. A role sees only those that it may. */
async function readStatements(transaction: Transaction, { name }: Shape): Promise<string[]> {
  const namesTable = sql`strpos(lower(query), lower(${name})) > 0 and query ~* '\\m(limit|fetch|for (no key )?update)\\M' and strpos(query, '_oc_') = 0`;
  // The server cuts a long statement short, which could change its meaning.
  const running = await transaction.rows<{ query: string }>(sql`
    select query from pg_stat_activity
     where datname = current_database() and application_name <> 'outbox-console' and ${namesTable}
       and octet_length(query) < pg_size_bytes(current_setting('track_activity_query_size')) - 4
     group by query order by count(*) desc limit ${mostCandidates}::int`);
  const [extension] = await transaction.rows<{ view: string }>(sql`
    select extnamespace::regnamespace::text || '.pg_stat_statements' as view from pg_extension where extname = 'pg_stat_statements'`);
  const counted = !extension
    ? []
    : await transaction
        .savepoint(() =>
          transaction.rows<{ query: string }>(sql`
      select query from ${sql.raw(extension.view)}
       where dbid = (select oid from pg_database where datname = current_database()) and ${namesTable}
       order by calls desc limit ${mostCandidates}::int`),
        )
        // The extension can be created in a server that has not loaded it.
        .catch(() => []);
  return [...running, ...counted].map(({ query }) => query);
}

/** On one line and without comments. A string that could be a row's data becomes a parameter. */
async function printable(query: string, statusValues: string[]): Promise<string> {
  const bytes = Buffer.from(query);
  let [text, copied, hidden] = ['', 0, 0];
  for (const token of await tokensOf(query)) {
    const isData =
      token.tokenName === 'SCONST' &&
      !statusValues.includes(valueOf(token.text)) &&
      !/^'(\d+ ?[a-z]+|utc)'$/i.test(token.text);
    const shown = token.tokenName.endsWith('_COMMENT') ? ' ' : isData ? `:value${(hidden += 1)}` : token.text;
    text += bytes.toString('utf8', copied, token.start) + shown;
    copied = token.end;
  }
  return text.replace(/[\s\p{Cc}]+/gu, ' ').trim();
}

async function asOffer(query: string, profile: Profile): Promise<string | undefined> {
  const statement = await readRelayQuery({ text: query, values: {} }).catch((error: unknown) => {
    if (!isConsoleError(error)) throw error;
  });
  const picked = statement && pickedRowsOf(statement.node, profile);
  if (!picked) return undefined;
  const { conditions } = readConditions(picked, profile);
  const looksUpOneRow = conditions.some(
    ({ role, column }) => role === 'scope' && profile.table.key.some(({ name }) => name === column?.name),
  );
  const skipsLocked = nodesIn(statement.node).some(
    (node) => 'LockingClause' in node && node.LockingClause.waitPolicy === 'LockWaitSkip',
  );
  if (looksUpOneRow || !(skipsLocked || conditions.some((one) => tracksDelivery(one) || one.wait)))
    return undefined;
  const statuses = conditions.flatMap(({ role, atom, column }) =>
    role === 'status' && column
      ? [...comparedValuesIn(atom), valueAssignedTo(picked, column) ?? []].flat()
      : [],
  );
  return printable(query, statuses.filter(isLabel));
}

/** The statements that the server has seen and that look like this table's relay at work. Those that lock rows come first. */
export async function findRelayQueries(transaction: Transaction, shape: Shape): Promise<string[]> {
  const statements = await readStatements(transaction, shape);
  if (statements.length === 0) return [];
  const profile = await readProfile(transaction, shape);
  const offers = (await Promise.all(statements.map((query) => asOffer(query, profile)))).filter(
    (offer) => offer !== undefined,
  );
  const locks = (offer: string): number => Number(/\bfor (no key )?update\b/i.test(offer));
  return [...new Set(offers)].sort((a, b) => locks(b) - locks(a)).slice(0, mostOffers);
}
