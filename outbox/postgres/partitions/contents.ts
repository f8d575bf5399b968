import { type SQL, sql } from 'drizzle-orm';
import type { BatchResult } from '@/outbox/batches';
import type { RowSelection } from '@/outbox/changes';
import type { Partition, PartitionContents, Partitions } from '@/outbox/partitions';
import type { Table } from '@/outbox/postgres/catalog';
import { type ResolvedSelection, resolveSelection } from '@/outbox/postgres/changes/selection';
import { takeRows } from '@/outbox/postgres/changes/steps';
import type { Transaction } from '@/outbox/postgres/connection';
import { exclusionOf } from '@/outbox/postgres/dry-run/conditions';
import { mayHoldLongText } from '@/outbox/postgres/dry-run/sizes';
import { idOf } from '@/outbox/postgres/keys';
import type { Mapping } from '@/outbox/postgres/mapping';
import { inKeyRange, readLastId, readWindowEnd, weighRows } from '@/outbox/postgres/purge/sweep';
import { isNotTrue } from '@/outbox/postgres/sql';
import { storedName } from '@/outbox/postgres/stored-sql';
import { bytesOf } from './past-partitions';

const lastName = /("(?:[^"]|"")*"|[^."]+)$/;

/** The selection, read from one partition. That takes its table's name, which the mapping's SQL may use. */
export function within(mapping: Mapping, selection: RowSelection, { name }: Partition): ResolvedSelection {
  const resolved = resolveSelection(mapping, selection);
  const { table } = resolved.scope;
  const partition: Table = {
    ...table,
    sql: sql`${storedName(name)} as ${sql.raw(lastName.exec(table.name)?.[0] ?? '')}`,
  };
  return { ...resolved, scope: { ...resolved.scope, table: partition } };
}

function whyKept({ scope, condition, exclusions }: ResolvedSelection): SQL {
  return exclusionOf([
    { reason: 'Not a sent row of this source', condition: isNotTrue(scope.predicate) },
    { reason: 'Not past the cut-off', condition: isNotTrue(condition) },
    ...exclusions,
  ]);
}

export async function readContents(
  transaction: Transaction,
  selection: ResolvedSelection,
  { name }: Partition,
): Promise<PartitionContents> {
  const { table } = selection.scope;
  const groups = await transaction.rows<{ label: string | null; count: number; digest: string }>(sql`
    select _oc_reason as label, count(*)::float8 as count, sum(_oc_hash)::text as digest
    from (select ${whyKept(selection)} as _oc_reason, hashtextextended(xmin::text || ' ' || ${idOf(table)}, 0) as _oc_hash
      from ${table.sql}) _oc_rows
    group by 1 order by 2 desc, 1`);
  const [file] = await transaction.rows<{ oid: string; bytes: number }>(
    sql`select oid::text, ${bytesOf(sql`oid`)} as bytes from pg_class where oid = ${name}::text::regclass`,
  );
  return {
    rows: groups.reduce((sum, { count }) => sum + count, 0),
    bytes: file?.bytes ?? 0,
    kept: groups.flatMap(({ label, count }) => (label === null ? [] : [{ label, count }])),
    lastId: (await readLastId(transaction, table)) ?? null,
    digest: [file?.oid, ...groups.map(({ digest }) => digest)].join(' '),
  };
}

export async function readWindow(
  transaction: Transaction,
  { scope }: ResolvedSelection,
  { range, mostKeys, mostBytes = Infinity, keepsImages }: Parameters<Partitions['read']>[1],
): Promise<{ result: BatchResult; through: string }> {
  const { table } = scope;
  for (let size = mostKeys; ; size = Math.ceil(size / 2)) {
    const through = await readWindowEnd(transaction, table, range, size);
    const guard = inKeyRange(table, { ...range, through });
    const { bytes, largest } = keepsImages
      ? await weighRows(transaction, table, guard)
      : { bytes: 0, largest: 0 };
    if (bytes > mostBytes && size > 1) continue;
    const steps = {
      scope,
      taking: 'read' as const,
      keepsImages,
      values: [],
      stagesLongTexts: mayHoldLongText(largest),
    };
    const taken = await takeRows(transaction, steps, guard);
    const result = {
      rows: taken.map(({ id, version }) => ({ id, oldVersion: version, newVersion: null })),
      beforeImages: taken.flatMap(({ before }) => before ?? []),
      finishTimes: taken.map(({ finishedAt }) => finishedAt),
      skipped: [],
      locked: [],
    };
    return { result, through };
  }
}
