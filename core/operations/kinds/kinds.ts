import type { OperationKind } from '@/contract/kinds';
import type { OperationRequest } from '@/core/operations/insert-operation';
import type { Strategy } from '@/core/operations/strategies/strategy';
import { correct } from './correct';
import { discard } from './discard';
import { edit } from './edit';
import { erase } from './erase';
import type { Kind } from './kind';
import { purge } from './purge';
import { recall } from './recall';
import { replay } from './replay';
import { restore } from './restore';

export const kinds: Record<OperationKind, Kind> = {
  replay,
  discard,
  purge,
  restore,
  recall,
  edit,
  correct,
  erase,
};

export function strategyOf(request: OperationRequest): Strategy {
  return kinds[request.kind].strategy(request);
}
