import type { SourceSettings } from '@/contract/config/source';
import { sourceEventSentences } from '@/contract/incarnation';
import type { Outcome } from '@/contract/receipt';
import type { FrozenRow } from '@/core/operations/frozen-rows';
import type { StoredOperation } from '@/core/operations/stored-operation';
import { causeOf } from '@/core/triage/causes/cause-of';
import type { RowLocation } from '@/outbox/changes';

export interface RowFate {
  outcome: Outcome;
  detail: string | null;
}

/** The outcomes of an applied row that count as getting through. `done` is for a row with no delivery to follow. */
export const successes: Outcome[] = ['delivered', 'done'];

export const discardedFirst: RowFate = { outcome: 'gone', detail: 'Discarded before it was delivered' };

/** A relay that deletes what it has delivered is only one of the ways in which a row can vanish. */
function whyVanishingProvesNothing(
  { relay, states, table, unavailable }: SourceSettings,
  { changeSummary, sourceEvent }: StoredOperation,
  { id, newId }: Pick<FrozenRow, 'id' | 'newId'>,
): string | null | undefined {
  if (!relay.deletesOnSuccess) return null;
  if (unavailable.delivery) return unavailable.delivery;
  if (sourceEvent && sourceEvent.type !== 'failover') return sourceEventSentences[sourceEvent.type];
  if (typeof states.dead !== 'object' || states.dead.table === table) return undefined;
  if (changeSummary?.into && newId !== id)
    return 'The relay may have moved it to the table of dead rows, under another key';
  return undefined;
}

/** What has become of a replayed row. Every outcome but `waiting` is final. */
export function outcomeOf(
  settings: SourceSettings,
  operation: StoredOperation,
  row: Pick<FrozenRow, 'id' | 'newId'>,
  location: RowLocation | undefined,
): RowFate {
  if (!location) {
    const doubt = whyVanishingProvesNothing(settings, operation, row);
    return doubt === undefined
      ? { outcome: 'delivered', detail: 'Deleted by the relay' }
      : { outcome: 'gone', detail: doubt };
  }
  switch (location.state) {
    case 'sent':
      return { outcome: 'delivered', detail: null };
    case 'dead':
      return { outcome: 'deadAgain', detail: causeOf(settings, location.error).template };
    case 'discarded':
      return discardedFirst;
    case 'pending':
    case 'inFlight':
      return { outcome: 'waiting', detail: null };
    case null: {
      const { states, relay } = settings;
      return states.pending !== undefined && (states.sent !== undefined || relay.deletesOnSuccess)
        ? { outcome: 'waiting', detail: 'In no state of the mapping' }
        : { outcome: 'done', detail: 'The row does not say whether it was delivered' };
    }
  }
}
