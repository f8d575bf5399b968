import type { SourceSettings } from '@/contract/config/source';
import type { Transaction } from '@/outbox/postgres/connection';
import { chosenVariants, fillIn, resolveParameters } from './parameters';
import { findPreset } from './preset';
import { runPresetQuery } from './run-query';

/**
 * Warnings about `with` values that the database contradicts. A misspelt queue would otherwise look healthy
 * and empty.
 */
export async function doubtParameters(transaction: Transaction, settings: SourceSettings): Promise<string[]> {
  const preset = findPreset(settings.preset);
  if (!preset) return [];
  const { values } = resolveParameters(preset, settings.with ?? {}, settings.table);
  const doubts: string[] = [];
  for (const { doubt } of chosenVariants(preset, values)) {
    if (doubt && (await runPresetQuery(transaction, `select where ${doubt.if}`, values)).length > 0)
      doubts.push(fillIn(doubt.say, values));
  }
  return doubts;
}
