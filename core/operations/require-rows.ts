import { ConsoleError } from '@/contract/errors';
import type { StoredOperation } from './stored-operation';

export function requireRows({ isPruned }: StoredOperation): void {
  if (isPruned)
    throw new ConsoleError(
      'not-supported',
      "That operation's list of rows was deleted under `pruneAfter`. Its receipt still has the totals.",
    );
}
