// A row is overtaken if its aggregate has a newer event that is sent.
import { ConsoleError } from '@/contract/errors';
import { kindTraits } from '@/contract/kinds';
import type { PreviewWarning } from '@/contract/operation';
import { countOf } from '@/contract/wording';
import { maskerFor } from '@/core/masking/masker';
import { countAmong, startPackedIds } from '@/core/operations/dry-run/packed-ids';
import type { OperationRequest } from '@/core/operations/insert-operation';
import type { Source } from '@/core/sources/source';
import type { RowSelection } from '@/outbox/changes';
import { isSourceError } from '@/outbox/source-error';

type OnId = (id: string) => void;

export const overtakenReason = 'A newer event of its aggregate is sent already';

/** A source runs one search at a time, since each can read the whole table and takes a connection of its own. */
const lastSearches = new WeakMap<Source, Promise<unknown>>();

/** Returns a sentence on why the overtaken rows are not known, if they are not. */
async function search(source: Source, selection: RowSelection, onId: OnId): Promise<string | undefined> {
  try {
    if (await source.outbox.changes.overtaken(selection, onId)) return undefined;
    return 'The mapping cannot tell whether newer events of the same aggregates are sent already.';
  } catch (error) {
    if (!isSourceError(error)) throw error;
    if (error.failure !== 'timedOut')
      return `Looking for newer events of the same aggregates failed. ${maskerFor(source.settings).text(error.message)}`;
    return 'Looking for newer events of the same aggregates took too long. An index on the aggregate would let it finish.';
  }
}

/** Waits for the source's earlier searches. A caller that no longer needs the result need not await it. */
function searchInTurn(source: Source, selection: RowSelection, onId: OnId): Promise<string | undefined> {
  const searched = Promise.resolve(lastSearches.get(source)).then(() => search(source, selection, onId));
  lastSearches.set(
    source,
    searched.catch(() => undefined),
  );
  return searched;
}

/** The ids that `leaveOutOvertaken` stands for, if a selection says it. */
export async function overtakenToLeaveOut(
  source: Source,
  operation: OperationRequest,
  selection: RowSelection,
): Promise<Set<string> | undefined> {
  if (!kindTraits[operation.kind].followsDelivery || !operation.selection.leaveOutOvertaken) return undefined;
  const ids = new Set<string>();
  const whyUnknown = await searchInTurn(source, selection, (id) => void ids.add(id));
  if (whyUnknown) throw new ConsoleError('not-supported', whyUnknown);
  return ids;
}

export interface OvertakenWarning {
  addSelected: OnId;
  finish(): Promise<PreviewWarning[]>;
}

/** A search that only makes a warning runs while the rows are being frozen. */
export function startOvertakenWarning(source: Source, selection: RowSelection): OvertakenWarning {
  const [selected, overtaken] = [startPackedIds(), startPackedIds()];
  const searched = searchInTurn(source, selection, overtaken.add);
  return {
    addSelected: selected.add,
    async finish() {
      const whyUnknown = await searched;
      if (whyUnknown) return [{ code: 'mapping', message: whyUnknown }];
      const count = countAmong(selected, overtaken);
      const message = `${countOf(count, 'row has', 'rows have')} a newer event of the same aggregate that is sent already. Consumers would get them out of order.`;
      return count > 0 ? [{ code: 'overtaken', count, message }] : [];
    },
  };
}
