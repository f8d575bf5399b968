import type { PreviewWarning } from '@/contract/operation';
import type { StoredOperation } from '@/core/operations/stored-operation';
import { frozenSet } from '@/core/operations/strategies/frozen-set/frozen-set';
import type { Kind } from './kind';
import { relayWarnings, replay } from './replay';

function sameIdWarnings({ state }: StoredOperation): PreviewWarning[] {
  if (state === 'dead') return [];
  const message =
    'The relay may have read these rows already, and can still send the old content. A consumer that has had it will drop the edited message as a duplicate.';
  return [{ code: 'duplicates', message }];
}

/** It is a replay in all but its rows' content: it has a canary, and stops itself if they die again. */
export const edit: Kind = {
  ...replay,
  repair: 'edit',
  strategy: () => frozenSet({ repair: 'edit', warnings: sameIdWarnings }),
  warnings: relayWarnings,
};
