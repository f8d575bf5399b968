import { duration } from '@/contract/duration';
import { countOf } from '@/contract/wording';
import type { Context } from '@/core/context';
import type { StoredOperation } from '@/core/operations/stored-operation';
import { readProtection } from '@/core/retention/read-protection';
import { stepsOf } from '@/outbox/postgres/changes/change-steps';
import { footprintOf, planChange } from '@/outbox/postgres/changes/plan-change';
import { takeStatementOf } from '@/outbox/postgres/changes/steps';
import { noneOf } from '@/outbox/postgres/dry-run/conditions';
import { readRowTexts } from '@/outbox/postgres/dry-run/samples';
import { readTableSize } from '@/outbox/postgres/dry-run/sizes';
import { protectedFromPurge } from '@/outbox/postgres/purge/protection';
import { inKeyRange, isPastCutoffs, readCutoffs, readLastId } from '@/outbox/postgres/purge/sweep';
import type { Source } from '@/outbox/source';
import { unlessTimedOut } from '@/outbox/source-error';
import { allOf, render } from '@/outbox/postgres/sql';
import { startBreakdown } from './breakdown';
import type { DryRunResult } from './dry-run-result';
import { sampleCount } from './freeze';
import { measureSweep } from './measure-sweep';
import { purgeAdvice } from './purge-advice';
import { purgeCosts } from './purge-costs';
import { readSamples } from './samples';
import { changeWarnings } from './source-warnings';

const rowsToWeigh = 200;

/** A purge of sent rows by age alone can be too large to freeze. It sweeps the table in key order instead. */
export function isSweep({ kind, state, selection: { ids, q, cause } }: StoredOperation): boolean {
  return kind === 'purge' && state === 'sent' && !ids && !q?.trim() && !cause;
}

export async function previewSweep(
  context: Context,
  source: Source,
  operation: StoredOperation,
): Promise<DryRunResult> {
  const { settings } = source;
  const { archive, selection, policyHash } = operation;
  const protection = await readProtection(context, source, selection);
  const { change, cutoffs, exclusions, lastId, warnings } = await source.read(
    async (transaction, mapping) => {
      const change = await planChange(transaction, mapping, 'purge', 'sent');
      return {
        change,
        cutoffs: await readCutoffs(
          transaction,
          duration.parse(selection.olderThan),
          policyHash === null ? {} : settings.retention?.byType,
        ),
        exclusions: protectedFromPurge(mapping, change.scope, protection),
        lastId: await readLastId(transaction, change.scope.table),
        warnings: await changeWarnings(transaction, settings, operation, change),
      };
    },
  );
  const { scope } = change;
  const isPast = isPastCutoffs(scope, cutoffs);
  const purgeable = allOf(scope.predicate, isPast, noneOf(exclusions));

  const {
    quality,
    groups,
    rows: expected,
    toastedBytes,
    mostRows,
  } = await measureSweep(source, scope, isPast, exclusions);
  const selected = lastId === undefined ? 0 : mostRows;
  if (quality === 'estimate') {
    warnings.unshift({
      code: 'estimate',
      count: expected,
      message: `Counting took too long, so the figures come from a sample: about ${countOf(expected, 'row')}. No more than ${countOf(selected, 'row')} will be deleted.`,
    });
  }
  const breakdown = startBreakdown(context.now());
  for (const { count, ...group } of groups) breakdown.add({ ...group, createdAt: null }, count);
  const times = groups
    .flatMap(({ leftOut, oldest, newest }) => (leftOut === null ? [oldest, newest] : []))
    .sort();
  const rows =
    selected === 0
      ? []
      : ((await unlessTimedOut(
          source.read((transaction) => readRowTexts(transaction, scope, purgeable, rowsToWeigh), {
            statementMs: 1500,
          }),
        )) ?? []);

  return source.read(async (transaction) => {
    const guard = allOf(
      lastId === undefined ? undefined : inKeyRange(scope.table, lastId, lastId),
      purgeable,
    );
    const preview = {
      ...breakdown.result(),
      ...(await purgeCosts(
        { count: expected, toastedBytes },
        archive,
        await readTableSize(transaction, scope.table),
        rows,
      )),
      quality,
      cutoff: cutoffs.cutoff,
      oldest: times[0] ?? null,
      newest: times.at(-1) ?? null,
      samples: await readSamples(transaction, settings, change, archive, rows.slice(0, sampleCount)),
      sql: [render(takeStatementOf(stepsOf(transaction, change, archive), guard)).text],
      warnings,
      advice: await purgeAdvice(
        transaction,
        scope.table,
        cutoffs.cutoff,
        protection.unconsumed ? undefined : purgeable,
        settings.timezone,
      ),
    };
    return {
      selected,
      footprint: footprintOf(change),
      sweep: { ...cutoffs, lastId: lastId ?? '', cursor: null },
      preview,
    };
  });
}
