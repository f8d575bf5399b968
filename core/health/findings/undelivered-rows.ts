import { undeliveredAfterOf } from '@/contract/config/health';
import { type AgingRow, answered } from '@/core/health/sampler/state';
import type { UndeliveredRow } from '@/outbox/row-patterns';
import { type Facts, span } from './facts';

/** The rows of the last reading, unless a later one shows that all have gone. */
export function undeliveredRows({ state }: Facts): AgingRow[] {
  const [reading, ages] = [answered(state, 'undelivered'), answered(state, 'ages')];
  const allGone = ages?.partial === false && !ages.answer.hasBacklog && ages.at > (reading?.at ?? 0);
  return reading && !allGone ? state.undelivered : [];
}

export const waitOf = ({ state, at }: Facts, { since }: AgingRow): number =>
  (answered(state, 'undelivered')?.at ?? at) - since;
export const waitWords = (facts: Facts, row: AgingRow): string =>
  `${row.isDated ? '' : 'at least '}${span(waitOf(facts, row))}`;

export function oldRows(facts: Facts): AgingRow[] {
  return undeliveredRows(facts).filter(
    (row) => waitOf(facts, row) >= undeliveredAfterOf(facts.settings.thresholds),
  );
}

/** Already masked. */
export function errorOf({ state }: Facts, { id, hasError }: UndeliveredRow): string | undefined {
  if (hasError === false) return undefined;
  return answered(state, 'errors')?.answer.find((row) => row.id === id)?.error ?? undefined;
}

export const hasFailed = (facts: Facts, row: UndeliveredRow): boolean =>
  (row.attempts ?? 0) > (row.state === 'inFlight' ? 1 : 0) ||
  row.hasError === true ||
  errorOf(facts, row) !== undefined;
