import { parseDuration } from '@/contract/duration';
import { ConsoleError } from '@/contract/errors';
import type { PreviewWarning } from '@/contract/operation';
import { countOf } from '@/contract/wording';
import type { Context } from '@/core/context';
import type { StoredOperation } from '@/core/operations/stored-operation';
import { readProtection } from '@/core/retention/read-protection';
import { statementsOf } from '@/outbox/changes/change-steps';
import { footprintOf, planChange, type RepairKind } from '@/outbox/changes/plan-change';
import { cutoffOf } from '@/outbox/dry-run/conditions';
import { readRowTexts } from '@/outbox/dry-run/samples';
import { readTableSize } from '@/outbox/dry-run/sizes';
import { hasIdIn } from '@/outbox/keys';
import { protectedFromPurge } from '@/outbox/purge/protection';
import type { Source } from '@/outbox/source';
import { render } from '@/outbox/sql';
import type { DryRunResult } from './dry-run-result';
import { freeze, sampleCount } from './freeze';
import { purgeCosts } from './purge-costs';
import { readSamples } from './samples';
import { findOvertaken, selectRows } from './select-rows';
import { changeWarnings } from './source-warnings';

export const selectionTimeouts = { statementMs: 60_000, idleMs: 60_000 };
export const overtakenTimeouts = { statementMs: 10_000 };

function overtakenWarning(overtaken: Set<string> | string | undefined, count: number): PreviewWarning[] {
  if (typeof overtaken === 'string') return [{ code: 'mapping', message: overtaken }];
  const message = `${countOf(count, 'row has', 'rows have')} a newer event of the same aggregate that is sent already. Consumers would get them out of order.`;
  return count > 0 ? [{ code: 'overtaken', count, message }] : [];
}

/** The dry run of a replay, a discard, or a purge that freezes its rows. */
export async function previewRepair(
  context: Context,
  source: Source,
  operation: StoredOperation,
  kind: RepairKind,
): Promise<DryRunResult> {
  const { state, selection, archive } = operation;
  const protection = await readProtection(context, source, selection);
  const { change, query, warnings, overtaken } = await source.read(async (transaction, mapping) => {
    const change = await planChange(transaction, mapping, kind, state);
    const age = parseDuration(selection.olderThan ?? '');
    const query = {
      scope: change.scope,
      cutoff: age === undefined ? null : await cutoffOf(transaction, age),
      exclusions: kind === 'purge' ? protectedFromPurge(mapping, change.scope, protection) : [],
    };
    const warnings = await changeWarnings(transaction, source.settings, operation, change);
    const hasAggregates =
      kind === 'replay' && (change.scope.columns.aggregate || selection.leaveOutOvertaken);
    return {
      change,
      query,
      warnings,
      overtaken: hasAggregates ? await findOvertaken(transaction, mapping, operation, query) : undefined,
    };
  }, overtakenTimeouts);
  if (typeof overtaken === 'string' && selection.leaveOutOvertaken)
    throw new ConsoleError('not-supported', overtaken);

  return source.read(async (transaction, mapping) => {
    let overtakenCount = 0;
    const pages = selectRows(
      transaction,
      mapping,
      operation,
      query,
      typeof overtaken === 'string' ? undefined : overtaken,
    );
    const { selected, breakdown, firstIds } = await freeze(
      context,
      operation,
      pages,
      (row) => (overtakenCount += row.overtaken ? 1 : 0),
    );
    const rows = await readRowTexts(
      transaction,
      change.scope,
      hasIdIn(change.scope.table, firstIds),
      sampleCount,
    );
    rows.sort((a, b) => firstIds.indexOf(a.id) - firstIds.indexOf(b.id));
    const costs =
      kind === 'purge' &&
      (await purgeCosts(selected, archive, await readTableSize(transaction, change.scope.table), rows));
    const preview = {
      ...breakdown,
      ...(costs || { expectedWalBytes: null, expectedArchiveBytes: null }),
      quality: 'exact' as const,
      cutoff: query.cutoff,
      samples: await readSamples(transaction, source.settings, change, archive, rows),
      sql: statementsOf(transaction, change, archive).map((statement) => render(statement).text),
      warnings: [...overtakenWarning(overtaken, overtakenCount), ...warnings],
      advice: [],
    };
    return { selected, footprint: footprintOf(change), preview };
  }, selectionTimeouts);
}
