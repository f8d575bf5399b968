import { repeatWarnings } from '@/core/operations/dry-run/history-warnings';
import { undo } from '@/core/operations/strategies/undo/undo';
import { type Kind, openGate } from './kind';

export const restore: Kind = {
  repair: null,
  strategy: () => undo,
  warnings: (context, operation) => repeatWarnings(context, operation, 'restored before.'),
  gate: async () => openGate,
};
