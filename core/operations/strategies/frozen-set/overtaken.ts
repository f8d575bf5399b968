import { ConsoleError } from '@/contract/errors';
import { kindTraits } from '@/contract/kinds';
import type { PreviewWarning } from '@/contract/operation';
import { countOf } from '@/contract/wording';
import { maskerFor } from '@/core/masking/masker';
import type { OperationRequest } from '@/core/operations/insert-operation';
import type { Source } from '@/core/sources/source';
import type { RowSelection } from '@/outbox/changes';
import { isSourceError } from '@/outbox/source-error';

/** The ids of rows whose aggregate has a newer sent event, or a sentence on why that is not known. */
type Overtaken = Set<string> | string;

export const overtakenReason = 'A newer event of its aggregate is sent already';

/** A source runs one search at a time, since each can read the whole table and takes a connection of its own. */
const lastSearches = new WeakMap<Source, Promise<unknown>>();

async function search(source: Source, selection: RowSelection): Promise<Overtaken> {
  try {
    const ids = await source.outbox.changes.overtaken(selection);
    return ids ?? 'The mapping cannot tell whether newer events of the same aggregates are sent already.';
  } catch (error) {
    if (!isSourceError(error)) throw error;
    if (error.failure !== 'timedOut')
      return `Looking for newer events of the same aggregates failed. ${maskerFor(source.settings).text(error.message)}`;
    return 'Looking for newer events of the same aggregates took too long. An index on the aggregate would let it finish.';
  }
}

/** Waits for the source's earlier searches. A caller that no longer needs the result need not await it. */
export function findOvertaken(source: Source, selection: RowSelection): Promise<Overtaken> {
  const found = Promise.resolve(lastSearches.get(source)).then(() => search(source, selection));
  lastSearches.set(
    source,
    found.then(
      () => undefined,
      () => undefined,
    ),
  );
  return found;
}

/** The ids that `leaveOutOvertaken` stands for, if a selection says it. */
export async function overtakenToLeaveOut(
  source: Source,
  operation: OperationRequest,
  selection: RowSelection,
): Promise<Set<string> | undefined> {
  if (!kindTraits[operation.kind].followsDelivery || !operation.selection.leaveOutOvertaken) return undefined;
  const overtaken = await findOvertaken(source, selection);
  if (typeof overtaken === 'string') throw new ConsoleError('not-supported', overtaken);
  return overtaken;
}

export function overtakenWarnings(overtaken: Overtaken | undefined, selectedIds: string[]): PreviewWarning[] {
  if (typeof overtaken === 'string') return [{ code: 'mapping', message: overtaken }];
  const count = selectedIds.filter((id) => overtaken?.has(id)).length;
  const message = `${countOf(count, 'row has', 'rows have')} a newer event of the same aggregate that is sent already. Consumers would get them out of order.`;
  return count > 0 ? [{ code: 'overtaken', count, message }] : [];
}
