import { whyUnavailable } from '@/contract/config/mapped-fields';
import { second } from '@/contract/duration';
import { sourceEventSentences } from '@/contract/incarnation';
import { readChunk } from '@/core/archive/read-chunk';
import type { Context } from '@/core/context';
import { atPositions, currentIdOf, type FrozenRow } from '@/core/operations/frozen-rows';
import type { StartedOperation, StoredOperation } from '@/core/operations/stored-operation';
import type { Source } from '@/core/sources/source';
import type { RowLocation } from '@/outbox/changes';
import { rowsByBatch } from './inbox-answers';
import { outcomeOf, type RowFate } from './outcome-of';

const deletedByRelay: RowFate = { outcome: 'delivered', detail: 'Deleted by the relay' };
const gone = (detail: string | null): RowFate => ({ outcome: 'gone', detail });

type Row = Pick<FrozenRow, 'id' | 'newId' | 'position'> & { outcomeDetail?: string | null };

const missingSince = 'Not in the queue since ';
const failureGraceMs = 5 * second;

/** A relay that requeues may delete a row and record its failure in two steps, so the message must stay away a while. */
function onceStillMissing(now: Date, { outcomeDetail }: Row): RowFate {
  const since = outcomeDetail?.startsWith(missingSince)
    ? new Date(outcomeDetail.slice(missingSince.length))
    : now;
  return now.getTime() - since.getTime() >= failureGraceMs
    ? deletedByRelay
    : { outcome: 'waiting', detail: missingSince + since.toISOString(), isNoted: true };
}

/** From the before-images, since the rows themselves are gone. It lacks the rows of a damaged or missing chunk. */
async function readMessageIds(
  context: Context,
  operation: StoredOperation,
  rows: Row[],
): Promise<Map<string, string | null>> {
  const messageIds = new Map<string, string | null>();
  const wanted = atPositions(
    operation,
    rows.map(({ position }) => position),
  );
  for await (const [batchId] of rowsByBatch(context, operation, wanted))
    for (const { id, messageId } of (await readChunk(context, batchId)).images) messageIds.set(id, messageId);
  return messageIds;
}

/** A relay that deletes what it has delivered is only one of the ways in which a row can vanish. */
async function explainVanished(
  context: Context,
  { settings, outbox }: Source,
  operation: StartedOperation,
  rows: Row[],
): Promise<(row: Row) => RowFate> {
  const { relay, states, table } = settings;
  const { changeSummary, state } = operation;
  if (!relay.deletesOnSuccess || rows.length === 0) return () => gone(null);
  const doubt = whyUnavailable(settings, 'delivery', state);
  if (doubt) return () => gone(doubt);
  if (typeof states.dead !== 'object' || states.dead.table === table)
    return () => (relay.requeues ? gone('The relay may have retried it as a new row') : deletedByRelay);
  if (state === 'dead' && !changeSummary.into)
    return () => gone('It has left the table of dead rows, and nothing shows where it went');

  const messageIds = await readMessageIds(context, operation, rows);
  const moved = await outbox.changes.findMoved(rows.flatMap(({ id }) => messageIds.get(id) ?? []));
  const now = context.now();
  return (row) => {
    const { id, newId } = row;
    const messageId = messageIds.get(id);
    const location = moved?.get(messageId ?? '');
    if (location) return outcomeOf(settings, location);
    if (relay.requeues)
      return moved && messageId ? onceStillMissing(now, row) : gone('It has no message id to follow it by');
    // Where a row keeps its key between the tables, it has been looked for under that key already.
    return (moved && messageIds.has(id)) || newId === id
      ? deletedByRelay
      : gone('The relay may have moved it to the table of dead rows, under another key');
  };
}

/** Rows that went when the table was emptied: they have vanished, or a new message has their key. */
async function findEmptiedRows(
  context: Context,
  operation: StoredOperation,
  rows: Row[],
  locations: Map<string, RowLocation>,
): Promise<Set<Row>> {
  const through = operation.sourceEvent?.emptying?.through ?? 0;
  const exposed = rows.filter(({ position }) => position <= through);
  const found = exposed.filter((row) => locations.has(currentIdOf(row)));
  const messageIds = found.length > 0 ? await readMessageIds(context, operation, found) : undefined;
  return new Set(
    exposed.filter((row) => {
      const location = locations.get(currentIdOf(row));
      if (!location) return true;
      const before = messageIds?.get(row.id);
      // A message id that is the key changes with it in a move, and tells no messages apart.
      return !!before && before !== row.id && location.messageId !== null && location.messageId !== before;
    }),
  );
}

/** Looks replayed rows up in the source, and returns what has become of each. */
export async function readFates(
  context: Context,
  source: Source,
  operation: StartedOperation,
  rows: Row[],
): Promise<(row: Row) => RowFate> {
  const locations = await source.outbox.changes.locate(
    operation.changeSummary,
    rows.map(currentIdOf),
    operation,
  );
  const emptying = operation.sourceEvent?.emptying;
  const emptied = await findEmptiedRows(context, operation, rows, locations);
  const fateOfVanished = await explainVanished(
    context,
    source,
    operation,
    rows.filter((row) => !locations.has(currentIdOf(row))),
  );
  return (row) => {
    if (emptying && emptied.has(row)) return gone(sourceEventSentences[emptying.type]);
    const location = locations.get(currentIdOf(row));
    return location ? outcomeOf(source.settings, location) : fateOfVanished(row);
  };
}
