import { and, gt } from 'drizzle-orm';
import { reconciliationEndpoints } from '@/contract/api/reconciliation';
import { ConsoleError } from '@/contract/errors';
import { defineAction } from '@/core/action';
import { requireSource } from '@/core/context';
import { unconsumedMessages } from '@/db/schema/reconciliation';
import { ofInbox } from './compare-inbox';
import { readSubjects } from './readings';

export const listUnconsumed = defineAction(
  reconciliationEndpoints.listUnconsumed,
  async (context, { name, inbox: inboxName, limit, cursor }) => {
    const inbox = (await readSubjects(context, [requireSource(context, name)])).inboxes.find(
      (one) => one.name === inboxName,
    );
    if (!inbox) throw new ConsoleError('not-found', `The source ${name} has no inbox named ${inboxName}.`);
    const { sequence } = unconsumedMessages;
    const rows = inbox.reading?.result
      ? await context.store
          .select()
          .from(unconsumedMessages)
          .where(and(ofInbox(inbox), gt(sequence, Number(cursor ?? 0))))
          .orderBy(sequence)
          .limit(limit + 1)
      : [];
    return {
      items: rows.slice(0, limit).map(({ id, type, sentAt }) => ({ id, type, sentAt })),
      nextCursor: rows.length > limit ? String(rows[limit - 1]?.sequence) : null,
    };
  },
);
