import { messageEndpoints } from '@/contract/api/messages';
import { unknownFigure } from '@/contract/figure';
import { defineAction } from '@/core/action';
import { requireSource } from '@/core/context';
import { unlessTimedOut } from '@/outbox/source-error';
import { checkSelection, statementMsOf } from './selection/selection';

/** The first count stops at this many rows. It serves as a lower bound if the full count then runs out of time. */
const quickCount = 10_000;

export const countMessages = defineAction(
  messageEndpoints.countMessages,
  async (context, { name, ...selection }) => {
    const { settings, outbox } = requireSource(context, name);
    const { query } = checkSelection(settings, selection);
    const count = (most?: number): Promise<number | undefined> =>
      unlessTimedOut(outbox.messages.count(query, { most, timeoutMs: statementMsOf(settings) }));

    const reason = 'Counting them all takes too long.';
    const at = context.now().toISOString();
    const quick = await count(quickCount);
    if (quick === undefined) return unknownFigure(reason);
    const whole = quick < quickCount ? quick : await count();
    return whole === undefined
      ? { value: quick, quality: 'atLeast' as const, at, reason }
      : { value: whole, quality: 'exact' as const, at };
  },
);
