import { sql } from 'drizzle-orm';
import type { Drift } from '@/contract/api/operations';
import { ConsoleError } from '@/contract/errors';
import { type Context, requireSource } from '@/core/context';
import { loadUndone } from '@/core/operations/batches/origins';
import { isBoundTo } from '@/core/sources/binding';
import { measureSweep } from '@/core/operations/dry-run/measure-sweep';
import { overtakenToLeaveOut } from '@/core/operations/dry-run/overtaken';
import { selectionTimeouts } from '@/core/operations/dry-run/preview-repair';
import { type AskedRow, selectRows } from '@/core/operations/dry-run/select-rows';
import { selectUndoneRows } from '@/core/operations/dry-run/select-undone-rows';
import type { StoredOperation } from '@/core/operations/stored-operation';
import { readProtection } from '@/core/retention/read-protection';
import { operationRows } from '@/db/schema/operations';
import { repairScope } from '@/outbox/postgres/changes/plan-change';
import { planUndo } from '@/outbox/postgres/changes/undo';
import { protectedFromPurge } from '@/outbox/postgres/purge/protection';
import { isPastCutoffs } from '@/outbox/postgres/purge/sweep';
import { textArray } from '@/outbox/postgres/sql';

type Comparison = Pick<Drift, 'unchanged' | 'newlyMatching'>;

async function compareRows(
  { store }: Context,
  { number }: StoredOperation,
  pages: AsyncIterable<AskedRow[]>,
): Promise<Comparison> {
  const total = { unchanged: 0, newlyMatching: 0 };
  for await (const page of pages) {
    const rows = page.filter(({ leftOut }) => leftOut === null);
    // `offset 0` keeps each lookup on the index of ids, whatever the planner believes of this operation's size.
    const [counted] = await store.execute<Comparison>(sql`
      select count(*) filter (where frozen.id is not null and frozen.version is not distinct from asked.version)::int as unchanged,
        count(*) filter (where frozen.id is null and frozen.new_id is null)::int as "newlyMatching"
      from unnest(${textArray(rows.map(({ id }) => id))}, ${textArray(rows.map(({ version }) => version))}) as asked (id, version)
      left join lateral (
        select * from (select * from ${operationRows} where id = asked.id or new_id = asked.id offset 0) same
        where operation_number = ${number} limit 1) frozen on true`);
    total.unchanged += counted?.unchanged ?? 0;
    total.newlyMatching += counted?.newlyMatching ?? 0;
  }
  return total;
}

/** Makes the selection again, and sets it beside what the dry run froze. */
export async function compareSelection(context: Context, operation: StoredOperation): Promise<Comparison> {
  const { kind, state, sweep, selected } = operation;
  const source = requireSource(context, operation.source);
  if (!isBoundTo(context, source.settings, 'mapping', operation.mappingHash)) {
    throw new ConsoleError('conflict', "The source's mapping has changed since the dry run.");
  }
  if (kind === 'restore' || kind === 'recall') {
    const { footprint } = await loadUndone(context, operation);
    const undo = await source.connection.read((transaction) => planUndo(transaction, footprint));
    return compareRows(context, operation, selectUndoneRows(context, source, operation, undo));
  }

  const protection = await readProtection(context, source, operation.selection);
  const query = await source.read(async (_, mapping) => {
    const scope = repairScope(mapping, kind, state);
    return {
      scope,
      cutoff: operation.preview?.cutoff ?? null,
      exclusions: kind === 'purge' ? protectedFromPurge(mapping, scope, protection) : [],
    };
  });
  if (sweep) {
    const { mostRows, quality } = await measureSweep(
      source,
      query.scope,
      isPastCutoffs(query.scope, sweep),
      query.exclusions,
    );
    if (quality !== 'exact' || operation.preview?.quality !== 'exact')
      throw new ConsoleError('not-supported', 'The table is too large to count again.');
    return { unchanged: Math.min(mostRows, selected), newlyMatching: Math.max(mostRows - selected, 0) };
  }
  const leftOutIds = await overtakenToLeaveOut(source, operation, query);
  return source.read(
    (transaction, mapping) =>
      compareRows(context, operation, selectRows(transaction, mapping, operation, query, leftOutIds)),
    selectionTimeouts,
  );
}
