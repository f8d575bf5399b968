import type { SourceSettings } from '@/contract/config/source';
import { kindTraits, type OperationKind } from '@/contract/kinds';
import type { Preview } from '@/contract/operation';
import { type ExpectedSpeed, expectedSecondsFor } from '@/contract/speed';

export function suggestPace(
  { pace, relay, states }: SourceSettings,
  kind: OperationKind,
  selected: number,
  expectedSpeed: ExpectedSpeed,
): Pick<Preview, 'suggestedPace' | 'proposedCanary' | 'expectedSeconds' | 'expectedSpeed'> {
  const { followsDelivery } = kindTraits[kind];
  const rowsPerSecond = followsDelivery ? pace.rowsPerSecond : null;
  const expected = {
    expectedSpeed,
    expectedSeconds: expectedSecondsFor(selected, rowsPerSecond, expectedSpeed) ?? 0,
  };
  if (!followsDelivery) return { suggestedPace: { rowsPerSecond, canary: 0 }, ...expected };
  const showsDelivery = relay.reads !== 'wal' && states.pending !== undefined;
  const canaryAbove = (rows: number): number => (showsDelivery && selected > rows ? pace.canary : 0);
  return {
    suggestedPace: { rowsPerSecond, canary: canaryAbove(pace.canaryAbove) },
    proposedCanary: canaryAbove(Math.min(pace.canary, pace.canaryAbove)),
    ...expected,
  };
}
