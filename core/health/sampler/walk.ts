import type { Stretch } from '@/outbox/row-patterns';
import type { Walk } from './state';

const none = { count: 0, id: null };

/** The walk after one more stretch. One that could not be read starts it anew, since the table's key may have changed. */
export function walkedOn(walk: Walk, stretch: Stretch | undefined): Walk {
  if (!stretch) return { ...walk, after: null, isClear: true, misdated: none };
  const { inNoState, hasMore, isWhole, lastId = null, skipTo = null } = stretch;
  const earlier = isWhole ? none : walk.misdated;
  const misdated = { count: earlier.count + stretch.misdated, id: earlier.id ?? stretch.misdatedId };
  // It stays at rows in no state, so that their finding lasts as long as they do.
  if (inNoState.length > 0 && !isWhole) return { ...walk, isClear: false, wasClear: false };
  if (skipTo !== null) return { ...walk, after: skipTo, isClear: false, wasClear: false };
  if (lastId !== null) return { ...walk, after: lastId, misdated };
  // A pass that skipped ahead has not seen every time.
  const isWholePass = (walk.isClear || isWhole) && !hasMore;
  return {
    after: null,
    isClear: true,
    wasClear: isWholePass && inNoState.length === 0,
    misdated: none,
    lastMisdated: isWholePass || misdated.count > 0 || hasMore ? misdated : walk.lastMisdated,
  };
}
