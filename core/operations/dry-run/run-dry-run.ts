import { randomUUID } from 'node:crypto';
import type { SourceSettings } from '@/contract/config/source';
import { isConsoleError } from '@/contract/errors';
import type { Preview } from '@/contract/operation';
import { type Context, inTransaction, requireSource } from '@/core/context';
import { expiryOf } from '@/core/operations/approval-rules';
import { endOperation } from '@/core/operations/end-operation';
import { deleteFrozenRows } from '@/core/operations/frozen-rows';
import {
  auditOperation,
  lockOperation,
  type StoredOperation,
  updateOperation,
} from '@/core/operations/stored-operation';
import { submitPolicyRun } from '@/core/retention/submit-policy-run';
import { maskerFor } from '@/core/masking/masker';
import type { Source } from '@/outbox/source';
import type { DryRunResult } from './dry-run-result';
import { inAttempt, StaleAttempt } from './freeze';
import { historyWarnings } from './history-warnings';
import { previewRepair } from './preview-repair';
import { isSweep, previewSweep } from './preview-sweep';
import { previewUndo } from './preview-undo';
import { relayWarnings } from './relay-warnings';

/** What the expected duration assumes of a run with no limit. */
const unlimitedRowsPerSecond = 10_000;

function suggestedPace(
  { pace, relay, states }: SourceSettings,
  { kind }: StoredOperation,
  selected: number,
): Preview['suggestedPace'] {
  if (kind !== 'replay') return { rowsPerSecond: null, canary: 0 };
  const givesVerdicts = relay.reads !== 'wal' && states.pending !== undefined;
  return {
    rowsPerSecond: pace.rowsPerSecond,
    canary: givesVerdicts && selected > pace.canaryAbove ? pace.canary : 0,
  };
}

function previewByKind(context: Context, source: Source, operation: StoredOperation): Promise<DryRunResult> {
  const { kind } = operation;
  if (kind === 'restore' || kind === 'recall') return previewUndo(context, source, operation);
  return isSweep(operation)
    ? previewSweep(context, source, operation)
    : previewRepair(context, source, operation, kind);
}

/** Voids what an earlier attempt froze, and may still be freezing. */
function beginAttempt(outer: Context, id: string): Promise<StoredOperation> {
  return inTransaction(outer, async (context) => {
    const operation = await lockOperation(context, id);
    if (operation.status !== 'previewing') throw new StaleAttempt();
    const dryRunAttempt = randomUUID();
    await updateOperation(context, operation, { dryRunAttempt });
    await deleteFrozenRows(context, operation);
    return { ...operation, dryRunAttempt };
  });
}

async function attempt(outer: Context, source: Source, operation: StoredOperation): Promise<void> {
  const { lateWarnings, ...result } = await previewByKind(outer, source, operation);
  const { selected } = result;
  const pace = suggestedPace(source.settings, operation, selected);
  const preview = {
    ...result.preview,
    byType: result.preview.byType.map(({ label, count }) => ({
      label: maskerFor(source.settings).field('type', label) ?? label,
      count,
    })),
    at: outer.now().toISOString(),
    warnings: [
      ...(await relayWarnings(outer, operation)),
      ...(await historyWarnings(outer, operation)),
      ...((await lateWarnings?.()) ?? []),
      ...result.preview.warnings,
    ],
    suggestedPace: pace,
    expectedSeconds: Math.ceil(selected / Math.min(pace.rowsPerSecond ?? Infinity, unlimitedRowsPerSecond)),
  };
  await inAttempt(outer, operation, async (context) => {
    const previewed = {
      ...result,
      ...pace,
      preview,
      status: 'previewed' as const,
      needsRunner: false,
      expiresAt: expiryOf(context, operation),
    };
    await updateOperation(context, operation, previewed);
    const detail = {
      selected,
      quality: preview.quality,
      cutoff: preview.cutoff,
      warnings: preview.warnings.map(({ code }) => code),
    };
    await auditOperation(context, operation, { action: 'operation.previewed', detail });
    if (operation.policyHash !== null) await submitPolicyRun(context, { ...operation, ...previewed });
  });
}

/** Works out what an operation would do, and freezes that in the store. It writes nothing to the source. */
export async function runDryRun(outer: Context, { id, source: name }: StoredOperation): Promise<void> {
  const source = requireSource(outer, name);
  try {
    const operation = await beginAttempt(outer, id);
    await attempt(outer, source, operation).catch(async (error: unknown) => {
      if (!isConsoleError(error)) throw error;
      const reason = `The dry run failed. ${maskerFor(source.settings).text(error.message)}`;
      await inAttempt(outer, operation, (context) =>
        endOperation(context, operation, 'failed', reason, `The dry run failed: ${error.code}.`),
      );
    });
  } catch (error) {
    if (!(error instanceof StaleAttempt)) throw error;
  }
}
