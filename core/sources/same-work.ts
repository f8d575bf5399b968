// A corrected preset changes a source's settings while its config stays as it is. Work that would take the same rows with
// the same statements keeps its approval.
import { isDeepStrictEqual } from 'node:util';
import { whyUnavailable } from '@/contract/config/mapped-fields';
import { type ActionSettings, replayFrom } from '@/contract/config/repairs';
import { agesOf } from '@/contract/config/retention';
import type { SourceSettings } from '@/contract/config/source';
import { kindTraits, type OperationKind } from '@/contract/kinds';
import type { State } from '@/contract/states';

export interface Work {
  kind: OperationKind;
  state: State;
}

function rowsOf({ where, states, columns }: SourceSettings, state: State): unknown {
  // No selection or statement reads these two, except to tell which rows are scheduled.
  const { dueAt, leaseUntil: _leaseUntil, ...read } = columns;
  const rows = states[state === 'retrying' || state === 'scheduled' ? 'pending' : state];
  return { where, rows, read, dueAt: state === 'scheduled' ? dueAt : undefined };
}

function statementsOf(settings: SourceSettings, { kind, state }: Work): unknown {
  const { replay, discard, purge, relay } = settings;
  const { followsDelivery, respectsHolds } = kindTraits[kind];
  const refusal = whyUnavailable(settings, kind, state) !== undefined;
  if (!followsDelivery) return { refusal, action: respectsHolds ? purge : discard };
  const { set, move, copy, call } = { ...(replay && replayFrom(replay, state)) } as Partial<ActionSettings>;
  return { refusal, set, move, copy, call, notify: replay?.notify, reads: relay.reads };
}

function termsOf(settings: SourceSettings, work: Work): unknown {
  const { table, key, timezone, rowSecurity } = settings;
  const place = { table, key, timezone, rowSecurity };
  // An undo goes by the change summary and the before-images of the operation that it undoes.
  if (kindTraits[work.kind].takes.length === 0) return place;
  return [place, rowsOf(settings, work.state), statementsOf(settings, work)];
}

export function isSameWork(earlier: SourceSettings, now: SourceSettings, work: Work): boolean {
  return isDeepStrictEqual(termsOf(earlier, work), termsOf(now, work));
}

export function isSamePolicy(earlier: SourceSettings, now: SourceSettings): boolean {
  return (
    !!now.retention &&
    isDeepStrictEqual(earlier.retention, now.retention) &&
    agesOf(now.retention).every(({ state }) => isSameWork(earlier, now, { kind: 'purge', state }))
  );
}
