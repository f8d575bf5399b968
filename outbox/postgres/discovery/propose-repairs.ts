import { configText } from '@/contract/config/config-text';
import type { Proposals } from '@/outbox/discovery';
import type { Transaction } from '@/outbox/postgres/connection';
import type { Mapping } from '@/outbox/postgres/mapping';
import { assignmentsInto, assignmentTexts, resetsForReplay } from './assignments';
import { proposeMove } from './propose-move';
import { type Shape, shapeOf } from './shapes';

async function proposeReplay(
  transaction: Transaction,
  mapping: Mapping,
  shape: Shape,
): Promise<object | undefined> {
  const { settings, states, main } = mapping;
  if (settings.relay.reads === 'cursor') return undefined;
  const needed =
    settings.relay.reads === 'wal' && !states.pending
      ? new Map()
      : await assignmentsInto('pending', settings, shape);
  if (!needed) return undefined;
  const assignments = new Map([
    ...needed,
    ...[...(await resetsForReplay(settings, shape))].filter(([column]) => !needed.has(column)),
  ]);
  const set = assignmentTexts(assignments);
  const deadTable = states.dead?.table ?? main.table;
  if (deadTable.oid === main.table.oid) {
    if (settings.relay.reads === 'wal') return { move: set.length > 0 ? { values: set } : {} };
    return set.length > 0 ? { set } : undefined;
  }
  const move = proposeMove(mapping, shape, await shapeOf(transaction, deadTable), assignments);
  const inPlace = (['sent', 'inFlight', 'retrying'] as const)
    .filter(
      (state) =>
        states[state]?.table.oid === main.table.oid && set.length > 0 && settings.relay.reads === 'rows',
    )
    .map((state) => [state, { set }]);
  return move && { move, from: inPlace.length > 0 ? Object.fromEntries(inPlace) : undefined };
}

/** With no discarded state to put a row in, a discard needs no setting: it archives the row and deletes it. */
async function proposeDiscard(
  { settings, states, main }: Mapping,
  shape: Shape,
): Promise<object | undefined> {
  if ((states.dead ?? main).table.oid !== main.table.oid || settings.relay.reads !== 'rows') return undefined;
  const set = assignmentTexts((await assignmentsInto('discarded', settings, shape)) ?? new Map());
  return set.length > 0 ? { set } : undefined;
}

function proposeRetention({ states: { sent } }: Mapping): object | undefined {
  return (
    (sent?.columns.finishedAt ?? sent?.columns.createdAt) && {
      keep: '30d',
      cron: '0 3 * * *',
      timezone: 'UTC',
    }
  );
}

/** Works the repairs out from the predicates and columns of any mapping. It reads the catalog alone. */
export async function proposeRepairs(transaction: Transaction, mapping: Mapping): Promise<Proposals> {
  const { preset, unavailable } = mapping.settings;
  const shape = await shapeOf(transaction, mapping.main.table);
  // Nothing is proposed for a preset: if it leaves a repair out, that repair is unsafe or impossible for its library.
  const proposals = {
    replay: preset || unavailable.replay ? undefined : await proposeReplay(transaction, mapping, shape),
    discard: preset || unavailable.discard ? undefined : await proposeDiscard(mapping, shape),
    retention: unavailable.purge ? undefined : proposeRetention(mapping),
  };
  return Object.fromEntries(
    Object.entries(proposals).flatMap(([name, value]) =>
      value ? [[name, configText({ [name]: value })]] : [],
    ),
  );
}
