import type { CheckReport, InboxReport } from '@/contract/api/reconciliation';
import { type Figure, unknownFigure } from '@/contract/figure';
import { limits } from '@/contract/limits';
import type { Check, Inbox } from './readings';

function figureOf({ reading }: Inbox | Check, value: number | undefined, whyMore: string | false): Figure {
  if (!reading || reading.problem !== null || value === undefined)
    return unknownFigure(reading?.problem ?? 'It has not been read yet.');
  const at = reading.readAt.toISOString();
  return whyMore ? { value, quality: 'atLeast', at, reason: whyMore } : { value, quality: 'exact', at };
}

export function inboxReport(inbox: Inbox): InboxReport {
  const { name, settings, reading } = inbox;
  const result = reading?.result;
  return {
    name,
    table: settings.table,
    problem: reading?.problem ?? null,
    unconsumed: figureOf(
      inbox,
      result?.unconsumed,
      !result?.caughtUp && 'Some sent rows have not been compared yet.',
    ),
    from: result?.from ?? null,
    through: result?.through ?? null,
    writeToPublish: result?.writeToPublish ?? null,
    publishToConsume: result?.publishToConsume ?? null,
  };
}

export function checkReport(check: Check): CheckReport {
  const { name, settings, reading } = check;
  const result = reading?.problem === null ? reading.result : null;
  return {
    name,
    description: settings.description ?? null,
    severity: settings.severity,
    problem: reading?.problem ?? null,
    violations: figureOf(
      check,
      result?.violations,
      result?.violations === limits.violationsCounted && 'Counting stops here.',
    ),
    columns: result?.columns ?? [],
    rows: result?.rows ?? [],
  };
}
