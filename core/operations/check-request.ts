import { ConsoleError } from '@/contract/errors';
import type { State } from '@/contract/states';
import type { Context } from '@/core/context';
import { checkFilter } from '@/core/triage/check-filter';
import { isStandby } from '@/outbox/postgres/changes/batch-transaction';
import { checkIds } from '@/outbox/postgres/changes/locate-rows';
import { planChange, type RepairKind } from '@/outbox/postgres/changes/plan-change';
import { ageTime } from '@/outbox/postgres/dry-run/conditions';
import type { Source } from '@/outbox/source';
import type { OperationRequest } from './insert-operation';
import { loadOperation } from './stored-operation';
import { undoKindOf, whyNotUndoable } from './undo-rules';

export const readOnlyReasons = {
  setting: 'This source is read-only: it does not say `writable: true`.',
  standby: 'This source is a standby, so it is read-only.',
};

function invalid(message: string): never {
  throw new ConsoleError('invalid-input', message);
}

async function checkUndo(
  context: Context,
  source: Source,
  { kind, selection }: OperationRequest,
): Promise<State> {
  const { operation, q, cause, olderThan, leaveOutOvertaken } = selection;
  if (!operation) invalid(`select.operation: a ${kind} needs the operation that it undoes.`);
  if (q || cause || olderThan || leaveOutOvertaken)
    invalid(`select: a ${kind} selects by \`operation\`, and within it by \`ids\` alone.`);
  const origin = await loadOperation(context, operation);
  if (origin.source !== source.name)
    invalid(`select.operation: that operation belongs to the source ${origin.source}.`);
  const why =
    undoKindOf(origin) === kind
      ? await whyNotUndoable(context, origin)
      : `A ${kind} does not undo a ${origin.kind}.`;
  if (why) throw new ConsoleError('not-supported', why);
  return origin.state;
}

async function checkRepair(
  source: Source,
  kind: RepairKind,
  { selection }: OperationRequest,
): Promise<State> {
  const { state = kind === 'purge' ? 'sent' : 'dead', ids, q, cause, olderThan, operation } = selection;
  if (operation) invalid('select.operation: only a restore or a recall selects by operation.');
  if (cause !== undefined && state !== 'dead' && state !== 'retrying')
    invalid('select.cause: only dead and retrying rows have a cause.');
  if (kind === 'purge' && !olderThan && !ids && !q?.trim() && !cause)
    invalid('select: a purge needs `olderThan`, `ids`, `q` or `cause`.');
  if (
    selection.keepUnconsumed &&
    (kind !== 'purge' || state !== 'sent' || Object.keys(source.settings.inboxes).length === 0)
  ) {
    invalid('select.keepUnconsumed: it is for a purge of sent rows, in a source that names its `inboxes`.');
  }
  await source.read(async (transaction, mapping) => {
    if (await isStandby(transaction)) throw new ConsoleError('not-supported', readOnlyReasons.standby);
    const { scope } = await planChange(transaction, mapping, kind, state);
    // Each of these throws now what the dry run would fail on later.
    if (olderThan) ageTime(scope);
    if (q) checkFilter(source.settings, q);
    if (ids) await checkIds(transaction, scope.table, ids);
  });
  return state;
}

/** Refuses what could never run, and returns the state of the rows that the request is about. */
export async function checkRequest(
  context: Context,
  source: Source,
  request: OperationRequest,
): Promise<State> {
  const { kind, archive, selection } = request;
  if (!source.settings.writable) throw new ConsoleError('not-supported', readOnlyReasons.setting);
  if (!archive && (kind !== 'purge' || (selection.state ?? 'sent') !== 'sent'))
    invalid('archive: only a purge of sent rows can go without an archive.');
  return kind === 'restore' || kind === 'recall'
    ? checkUndo(context, source, request)
    : checkRepair(source, kind, request);
}
