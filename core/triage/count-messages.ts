import { messageEndpoints } from '@/contract/api/messages';
import { unknownFigure } from '@/contract/figure';
import { defineAction } from '@/core/action';
import { requireSource } from '@/core/context';
import { countRows } from '@/outbox/postgres/messages/scan';
import { unlessTimedOut } from '@/outbox/source-error';
import { selectedScopes, statementMsOf } from './selection/selection';

/** A first count stops here. Where it does, it stands as a lower bound should the full count run out of time. */
const quickCount = 10_000;

export const countMessages = defineAction(
  messageEndpoints.countMessages,
  async (context, { name, ...selection }) => {
    const source = requireSource(context, name);
    const count = (most?: number): Promise<number | undefined> =>
      unlessTimedOut(
        source.read(
          async (transaction, mapping) => {
            let rows = 0;
            for (const scope of selectedScopes(mapping, selection))
              rows += await countRows(transaction, scope, most);
            return rows;
          },
          { statementMs: statementMsOf(source) },
        ),
      );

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
