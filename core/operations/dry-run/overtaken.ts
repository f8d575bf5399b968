import { ConsoleError } from '@/contract/errors';
import type { PreviewWarning } from '@/contract/operation';
import { countOf } from '@/contract/wording';
import type { StoredOperation } from '@/core/operations/stored-operation';
import { readOvertaken } from '@/outbox/postgres/dry-run/candidates';
import type { Source } from '@/outbox/source';
import { isSourceError } from '@/outbox/source-error';
import { conditionOf, type RowQuery } from './select-rows';

/** The ids of rows whose aggregate has a newer sent event, or a sentence on why that is not known. */
type Overtaken = Set<string> | string;

/** One search at a time on a source: it can read the whole table, and takes a connection beside its dry run's. */
const lastSearches = new WeakMap<Source, Promise<unknown>>();

async function search(source: Source, operation: StoredOperation, query: RowQuery): Promise<Overtaken> {
  try {
    const ids = await source.read(
      (transaction, mapping) =>
        readOvertaken(transaction, mapping, query.scope, conditionOf(mapping, operation, query)),
      { statementMs: 10_000 },
    );
    return ids ?? 'The mapping cannot tell whether newer events of the same aggregates are sent already.';
  } catch (error) {
    if (!isSourceError(error, 'timedOut')) throw error;
    return 'Looking for newer events of the same aggregates took too long. An index on the aggregate would let it finish.';
  }
}

/** The result may be left unawaited. */
export function findOvertaken(
  source: Source,
  operation: StoredOperation,
  query: RowQuery,
): Promise<Overtaken> {
  const found = Promise.resolve(lastSearches.get(source)).then(() => search(source, operation, query));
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
  operation: StoredOperation,
  query: RowQuery,
): Promise<Set<string> | undefined> {
  if (operation.kind !== 'replay' || !operation.selection.leaveOutOvertaken) return undefined;
  const overtaken = await findOvertaken(source, operation, query);
  if (typeof overtaken === 'string') throw new ConsoleError('not-supported', overtaken);
  return overtaken;
}

export function overtakenWarnings(overtaken: Overtaken | undefined, selectedIds: string[]): PreviewWarning[] {
  if (typeof overtaken === 'string') return [{ code: 'mapping', message: overtaken }];
  const count = selectedIds.filter((id) => overtaken?.has(id)).length;
  const message = `${countOf(count, 'row has', 'rows have')} a newer event of the same aggregate that is sent already. Consumers would get them out of order.`;
  return count > 0 ? [{ code: 'overtaken', count, message }] : [];
}
