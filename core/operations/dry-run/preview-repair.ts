import { parseDuration } from '@/contract/duration';
import type { PreviewWarning } from '@/contract/operation';
import type { Context } from '@/core/context';
import type { StoredOperation } from '@/core/operations/stored-operation';
import { readProtection } from '@/core/retention/read-protection';
import { statementsOf } from '@/outbox/postgres/changes/change-steps';
import { footprintOf, planChange, type RepairKind } from '@/outbox/postgres/changes/plan-change';
import { cutoffOf } from '@/outbox/postgres/dry-run/conditions';
import { readRowTexts } from '@/outbox/postgres/dry-run/samples';
import { readTableSize, toastChunkBytes } from '@/outbox/postgres/dry-run/sizes';
import { hasIdIn } from '@/outbox/postgres/keys';
import { protectedFromPurge } from '@/outbox/postgres/purge/protection';
import type { Source } from '@/outbox/source';
import { render } from '@/outbox/postgres/sql';
import type { DryRunResult } from './dry-run-result';
import { freeze, sampleCount } from './freeze';
import { findOvertaken, overtakenToLeaveOut, overtakenWarnings } from './overtaken';
import { purgeCosts } from './purge-costs';
import { readSamples } from './samples';
import { selectRows } from './select-rows';
import { changeWarnings } from './source-warnings';

export const selectionTimeouts = { statementMs: 60_000, idleMs: 60_000 };

/** The dry run of a replay, a discard, or a purge that freezes its rows. */
export async function previewRepair(
  context: Context,
  source: Source,
  operation: StoredOperation,
  kind: RepairKind,
): Promise<DryRunResult> {
  const { state, selection, archive } = operation;
  const protection = await readProtection(context, source, selection);
  const { change, query, warnings } = await source.read(async (transaction, mapping) => {
    const change = await planChange(transaction, mapping, kind, state);
    const age = parseDuration(selection.olderThan ?? '');
    const query = {
      scope: change.scope,
      cutoff: age === undefined ? null : await cutoffOf(transaction, age),
      exclusions: kind === 'purge' ? protectedFromPurge(mapping, change.scope, protection) : [],
    };
    return { change, query, warnings: await changeWarnings(transaction, source.settings, operation, change) };
  });
  const leftOutIds = await overtakenToLeaveOut(source, operation, query);
  // Where it only makes a warning, the search runs while the rows are frozen.
  const warnsOfOvertaken = kind === 'replay' && !leftOutIds && change.scope.columns.aggregate !== undefined;
  const overtaken = warnsOfOvertaken ? findOvertaken(source, operation, query) : undefined;

  return source.read(async (transaction, mapping) => {
    const selectedIds: string[] = [];
    let toastedBytes = 0;
    const pages = selectRows(transaction, mapping, operation, query, leftOutIds);
    const { selected, breakdown, firstIds } = await freeze(context, operation, pages, ({ id, bytes }) => {
      toastedBytes += Math.max(bytes - toastChunkBytes, 0);
      if (warnsOfOvertaken) selectedIds.push(id);
    });
    const rows = await readRowTexts(
      transaction,
      change.scope,
      hasIdIn(change.scope.table, firstIds),
      sampleCount,
    );
    rows.sort((a, b) => firstIds.indexOf(a.id) - firstIds.indexOf(b.id));
    const costs =
      kind === 'purge' &&
      (await purgeCosts(
        { count: selected, toastedBytes },
        archive,
        await readTableSize(transaction, change.scope.table),
        rows,
      ));
    const preview = {
      ...breakdown,
      ...(costs || { expectedWalBytes: null, expectedArchiveBytes: null }),
      quality: 'exact' as const,
      cutoff: query.cutoff,
      samples: await readSamples(transaction, source.settings, change, archive, rows),
      sql: statementsOf(transaction, change, archive).map((statement) => render(statement).text),
      warnings,
      advice: [],
    };
    const lateWarnings = async (): Promise<PreviewWarning[]> =>
      overtakenWarnings(await overtaken, selectedIds);
    return { selected, footprint: footprintOf(change), preview, lateWarnings };
  }, selectionTimeouts);
}
