import { second } from '@/contract/duration';
import { selectedState } from '@/contract/kinds';
import { type PreviewWarning, selectedCauses } from '@/contract/operation';
import type { Context } from '@/core/context';
import type { Step } from '@/core/operations/batches/step';
import type { OperationRequest } from '@/core/operations/insert-operation';
import type { Progress } from '@/core/operations/runner/progress';
import type { StoredOperation } from '@/core/operations/stored-operation';
import { frozenSet } from '@/core/operations/strategies/frozen-set/frozen-set';
import type { RepairOptions } from '@/core/operations/strategies/repair';
import type { Strategy } from '@/core/operations/strategies/strategy';
import { sweep } from '@/core/operations/strategies/sweep/sweep';
import { whyResting } from '@/core/policies/schedule';
import type { ChangePlan } from '@/outbox/changes';
import { type Gate, type Kind, openGate } from './kind';

function deletionWarnings({ archive }: StoredOperation, { uniqueIndexes }: ChangePlan): PreviewWarning[] {
  const warnings: PreviewWarning[] = [];
  if (uniqueIndexes.length > 0)
    warnings.push({
      code: 'duplicates',
      message: `These rows may serve as deduplication records, through ${uniqueIndexes.join(', ')}. Once they are gone, the same message can be written again.`,
    });
  if (!archive)
    warnings.push({ code: 'no-archive', message: 'Only the keys are kept. These rows cannot be restored.' });
  return warnings;
}

const options: RepairOptions = { repair: 'purge', warnings: deletionWarnings, estimatesCosts: true };

/** Sent rows that are selected by age alone can be too many to freeze, so those are swept. */
function strategy({ kind, selection }: OperationRequest): Strategy {
  const isByAgeAlone =
    !selection.ids && !selection.q?.trim() && !selectedCauses(selection) && !selection.receipt;
  return isByAgeAlone && selectedState(kind, selection.state) === 'sent'
    ? sweep(options)
    : frozenSet(options);
}

/** Rests outside the policy's window, and waits for standbys and replication slots, which a purge puts behind. */
async function gate(context: Context, { operation, source }: Step, progress: Progress): Promise<Gate> {
  const { retention, pace } = source.settings;
  const resting = operation.policyHash !== null && retention && whyResting(retention, context.now());
  if (resting) return { wait: resting };
  if (Date.now() < progress.nextCheckAt) return openGate;
  const { standby, slot } = await source.outbox.changes.replicationLag();
  if (standby && standby.lagSeconds * second > pace.maxReplicaLag)
    return { wait: `Waiting for the standby ${standby.name} to catch up (\`pace.maxReplicaLag\`).` };
  if (slot && slot.retainedBytes > pace.maxSlotMegabytes * 2 ** 20) {
    return {
      wait: `Waiting for the replication slot ${slot.name}, which keeps more than ${pace.maxSlotMegabytes} MB of WAL (\`pace.maxSlotMegabytes\`).`,
    };
  }
  progress.nextCheckAt = Date.now() + second;
  return openGate;
}

export const purge: Kind = { repair: 'purge', strategy, warnings: async () => [], gate };
