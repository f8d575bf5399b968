import { frozenSet } from '@/core/operations/strategies/frozen-set/frozen-set';
import { type Kind, openGate } from './kind';

export const discard: Kind = {
  repair: 'discard',
  strategy: () => frozenSet({ repair: 'discard' }),
  warnings: async () => [],
  gate: async () => openGate,
};
