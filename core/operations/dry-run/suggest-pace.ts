import type { SourceSettings } from '@/contract/config/source';
import { kindTraits, type OperationKind } from '@/contract/kinds';
import type { Preview } from '@/contract/operation';

/** What the expected duration assumes of a run with no limit. */
const unlimitedRowsPerSecond = 10_000;

export function suggestPace(
  { pace, relay, states }: SourceSettings,
  kind: OperationKind,
  selected: number,
): Pick<Preview, 'suggestedPace' | 'proposedCanary' | 'expectedSeconds'> {
  const { followsDelivery } = kindTraits[kind];
  const rowsPerSecond = followsDelivery ? pace.rowsPerSecond : null;
  const expectedSeconds = Math.ceil(selected / Math.min(rowsPerSecond ?? Infinity, unlimitedRowsPerSecond));
  if (!followsDelivery) return { suggestedPace: { rowsPerSecond, canary: 0 }, expectedSeconds };
  const showsDelivery = relay.reads !== 'wal' && states.pending !== undefined;
  const canaryAbove = (rows: number): number => (showsDelivery && selected > rows ? pace.canary : 0);
  return {
    suggestedPace: { rowsPerSecond, canary: canaryAbove(pace.canaryAbove) },
    proposedCanary: canaryAbove(Math.min(pace.canary, pace.canaryAbove)),
    expectedSeconds,
  };
}
