import type { PreviewWarning } from '@/contract/operation';
import type { Context } from '@/core/context';
import { readHealth } from '@/core/health/read-health';
import type { StoredOperation } from '@/core/operations/stored-operation';

export async function relayWarnings(
  context: Context,
  { kind, source }: StoredOperation,
): Promise<PreviewWarning[]> {
  const stopped =
    kind === 'replay' &&
    (await readHealth(context, source)).findings.find(({ code }) => code === 'relay-stopped');
  return stopped
    ? [
        {
          code: 'relay-stopped',
          message: `${stopped.message} Replayed rows will wait until the relay runs again.`,
        },
      ]
    : [];
}
