// A row's version is its `xmin`. For a row that the relay keeps rewriting it is `#`, a hash of what the relay leaves
// alone, a space, and the `xmin`, which then does not bind it.
import { sql, type SQL } from 'drizzle-orm';
import type { ChangeSummary } from '@/contract/change-summary';
import type { Target } from '@/outbox/batches';
import { boundPartOf, type Change } from '@/outbox/changes';
import type { Transaction } from '@/outbox/postgres/connection';
import { idOf } from '@/outbox/postgres/keys';
import type { Scope, StateScope } from '@/outbox/postgres/mapping';
import { columnBehind } from '@/outbox/postgres/messages/conditions';
import { asText, commaList, render, textArray } from '@/outbox/postgres/sql';
import { givesUpClaims } from './live-claims';
import { describeReference, readVersions } from './locate-rows';

const xmin = sql`xmin::text`;

/** The mapped values that say which message a row is. Some relays write their error into the payload's column. */
function identityOf({ table, columns }: Scope): SQL[] {
  const { messageId, createdAt, payload, error } = columns;
  const payloadColumn = payload && columnBehind(table, payload)?.name.toLowerCase();
  const isRewritten = error && payloadColumn && render(error).text.toLowerCase().includes(payloadColumn);
  const isDueTime =
    createdAt && columns.dueAt && render(createdAt.stored).text === render(columns.dueAt.stored).text;
  return [messageId, isDueTime ? undefined : createdAt?.stored, isRewritten ? undefined : payload].filter(
    (value) => value !== undefined,
  );
}

function digestOf(scope: Scope): SQL {
  // The table's file changes with TRUNCATE, after which new messages can get the old keys.
  const values = [
    ...identityOf(scope),
    asText(scope.columns.type),
    asText(scope.columns.aggregate),
    sql`pg_relation_filenode(tableoid)`,
  ];
  return sql`('#' || hashtextextended(row(${commaList(values)})::text, 0))`;
}

/** What a dry run freezes of a row. With nothing mapped that tells messages apart, any rewrite must count as a change. */
export function versionOf(scope: StateScope, change: Change): SQL {
  // Any write to a claimed row shows that its worker is alive.
  if (givesUpClaims(change)) return xmin;
  const isRewritten =
    change.repair === 'erase' ||
    scope.state === 'pending' ||
    scope.state === 'retrying' ||
    scope.state === 'inFlight';
  return isRewritten && identityOf(scope).length > 0 ? sql`${digestOf(scope)} || ' ' || ${xmin}` : xmin;
}

/** Matches the rows that have their target's version. Undefined for targets that have none. */
export function hasVersion(scope: Scope, targets: Target[]): SQL | undefined {
  const versions = targets.map(({ version }) => version && boundPartOf(version));
  if (versions.includes(null)) return undefined;
  const version = versions[0]?.startsWith('#') ? digestOf(scope) : xmin;
  const ids = textArray(targets.map(({ id }) => id));
  // `is true` keeps it a hashed filter, so that the key's index drives the statement.
  return sql`((${idOf(scope.table)}, ${version}) in (select * from unnest(${ids}, ${textArray(versions)}))) is true`;
}

export async function findUntouched(
  transaction: Transaction,
  { table, action }: ChangeSummary,
  targets: Target[],
): Promise<Set<string>> {
  // An insert leaves no mark on the selected rows, so none is known to have been left out.
  if (action === 'insert') return new Set();
  const ids = targets.map(({ id }) => id);
  const xmins = await readVersions(transaction, await describeReference(transaction, table), ids);
  const isUntouched = ({ id, version }: Target): boolean =>
    // An undo's row with no version is one that was deleted.
    version === null ? action === 'undo' && !xmins.has(id) : xmins.get(id) === version.split(' ').at(-1);
  return new Set(targets.filter(isUntouched).map(({ id }) => id));
}
