import { limits } from '@/contract/limits';
import { maskerFor } from '@/core/masking/masker';
import type { CheckResult } from '@/db/schema/reconciliation';
import type { Check } from './readings';

const rowsKept = 50;

export async function runCheck({ source, settings }: Check): Promise<CheckResult> {
  const violations = await source.outbox.reconciliation.violations(settings, limits.violationsCounted);
  const masker = maskerFor(source.settings);
  return {
    violations: violations.length,
    columns: violations[0]?.map(([column]) => column) ?? [],
    rows: violations
      .slice(0, rowsKept)
      .map((cells) => cells.map(([column, text]) => masker.column(column, text))),
  };
}
