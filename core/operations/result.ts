import { leavesNothing } from '@/contract/erasure';
import { kindTraits } from '@/contract/kinds';
import type { OperationResult } from '@/contract/operation';
import { type BriefOperation, doneCount } from './stored-operation';

export function resultOf(operation: BriefOperation): OperationResult | null {
  const { kind, status, applied, unknown, rolledBack, delivered, undelivered } = operation;
  if (!operation.startedAt) return null;
  if (operation.stop === 'canary') return 'failed';
  // An operation that has ended can still have a last batch to settle.
  if (!operation.finishedAt || doneCount(operation) < operation.selected) return 'waiting';
  if (applied === 0) return unknown === 0 ? 'empty' : 'partial';
  if (kindTraits[kind].followsDelivery) {
    if (operation.receiptIsLive) return null;
    if (delivered + undelivered < applied) return 'waiting';
    if (delivered === 0) return 'failed';
  }
  const certificate = operation.erasure?.certificate;
  if (certificate && !leavesNothing(certificate)) return 'partial';
  return status === 'completed' && undelivered + unknown + rolledBack === 0 ? 'succeeded' : 'partial';
}
