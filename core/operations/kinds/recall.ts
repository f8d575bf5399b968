import { undo } from '@/core/operations/strategies/undo/undo';
import { type Kind, openGate } from './kind';

export const recall: Kind = {
  repair: null,
  strategy: () => undo,
  warnings: async () => [],
  gate: async () => openGate,
};
