import type { SourceSettings } from '@/contract/config/source';
import type { Outcome } from '@/contract/receipt';
import { causeOf } from '@/core/triage/causes/cause-of';
import type { RowLocation } from '@/outbox/changes';

export interface RowFate {
  outcome: Outcome;
  detail: string | null;
  /** The row still waits, and its detail is stored for the next look. */
  isNoted?: boolean;
}

export const discardedFirst: RowFate = { outcome: 'gone', detail: 'Discarded before it was delivered' };

/** What has become of a replayed row that is still there. Every outcome but `waiting` is final. */
export function outcomeOf(settings: SourceSettings, location: Pick<RowLocation, 'state' | 'error'>): RowFate {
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
