import { second } from '@/contract/duration';
import type { PreviewWarning } from '@/contract/operation';
import { formatSeconds } from '@/contract/quantities';
import type { Context } from '@/core/context';
import type { Step } from '@/core/operations/batches/step';
import type { StoredOperation } from '@/core/operations/stored-operation';
import { frozenSet } from '@/core/operations/strategies/frozen-set/frozen-set';
import { type Gate, type Kind, openGate } from './kind';

function claimWarnings({ state }: StoredOperation): PreviewWarning[] {
  if (state !== 'inFlight') return [];
  const message =
    'Nothing shows whether these messages were sent before their worker stopped. They are not handed to the relay again, but a worker that still has one in memory can send it.';
  return [{ code: 'maybe-sent', message }];
}

/** A row that is written after the dry run is skipped. So once `claimTimeout` has passed, no live claim is left in the set. */
async function gate(context: Context, { operation, source }: Step): Promise<Gate> {
  const { state, preview } = operation;
  const { claimTimeout } = source.settings.thresholds;
  if (state !== 'inFlight' || !preview) return openGate;
  if (context.now().getTime() - Date.parse(preview.at) >= claimTimeout) return openGate;
  const { datesClaims } = await source.outbox.changes.plan({ repair: 'discard', state }, false);
  if (datesClaims) return openGate;
  return {
    wait: `The rows do not show when they were claimed. Waiting until they have been unchanged for ${formatSeconds(claimTimeout / second)} (\`thresholds.claimTimeout\`).`,
  };
}

export const discard: Kind = {
  repair: 'discard',
  strategy: () => frozenSet({ repair: 'discard', warnings: claimWarnings }),
  warnings: async () => [],
  gate,
};
