import { configText } from '@/contract/config/config-text';
import type { Proposals } from '@/outbox/discovery';
import type { Transaction } from '@/outbox/postgres/connection';
import type { Mapping } from '@/outbox/postgres/mapping';
import { assignmentsInto, assignmentTexts, resetsForReplay } from './assignments';
import { proposeMove } from './propose-move';
import { type Shape, shapeOf } from './shapes';

/** The settings of a replay, or the reason why there are none. */
async function proposeReplay(
  transaction: Transaction,
  mapping: Mapping,
  shape: Shape,
  replayed?: string,
): Promise<object | string> {
  const { settings, states, main } = mapping;
  if (settings.relay.reads === 'cursor')
    return 'the relay keeps a position, so it would not see a changed row. A replay has to insert a copy';
  const target = {
    ...settings,
    states: { ...settings.states, pending: replayed ?? settings.states.pending },
  };
  const needed =
    settings.relay.reads === 'wal' && !states.pending
      ? new Map()
      : await assignmentsInto('pending', target, shape);
  if (!needed)
    return states.pending
      ? 'states.pending does not say which delivery columns to set, and to what. Write a replay by hand'
      : 'states.pending is not filled in. Once it is, the console shows one';
  const assignments = new Map([
    ...needed,
    ...[...(await resetsForReplay(settings, shape))].filter(([column]) => !needed.has(column)),
  ]);
  const set = assignmentTexts(assignments);
  const deadTable = states.dead?.table ?? main.table;
  if (deadTable.oid === main.table.oid) {
    if (settings.relay.reads === 'wal') return { move: set.length > 0 ? { values: set } : {} };
    return set.length > 0
      ? { set }
      : 'every row is pending already, and the table has no delivery column to reset';
  }
  const move = proposeMove(mapping, shape, await shapeOf(transaction, deadTable), assignments);
  const inPlace = (['sent', 'inFlight', 'retrying'] as const)
    .filter(
      (state) =>
        states[state]?.table.oid === main.table.oid && set.length > 0 && settings.relay.reads === 'rows',
    )
    .map((state) => [state, { set }]);
  if (!move)
    return `${deadTable.name} has no value for a column that ${main.table.name} requires. Write a replay by hand, as a move with values`;
  return { move, from: inPlace.length > 0 ? Object.fromEntries(inPlace) : undefined };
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

/**
 * Works the repairs out from the predicates and columns of any mapping. It reads the catalog alone. `replayed` is
 * the predicate that a replay has to make true, by default `states.pending`.
 */
export async function proposeRepairs(
  transaction: Transaction,
  mapping: Mapping,
  replayed?: string,
): Promise<Proposals> {
  const { preset, unavailable } = mapping.settings;
  const shape = await shapeOf(transaction, mapping.main.table);
  // Nothing is proposed for a preset: if it leaves a repair out, that repair is unsafe or impossible for its library.
  const replay =
    preset || unavailable.replay ? undefined : await proposeReplay(transaction, mapping, shape, replayed);
  const proposals = {
    replay: typeof replay === 'string' ? undefined : replay,
    discard: preset || unavailable.discard ? undefined : await proposeDiscard(mapping, shape),
    retention: unavailable.purge ? undefined : proposeRetention(mapping),
  };
  const texts = Object.entries(proposals).flatMap(([name, value]) =>
    value ? [[name, configText({ [name]: value })]] : [],
  );
  return {
    ...Object.fromEntries(texts),
    ...(typeof replay === 'string' && { whyNoReplay: `No replay can be proposed: ${replay}.` }),
  };
}
