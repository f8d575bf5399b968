import { and, eq } from 'drizzle-orm';
import { alertEndpoints } from '@/contract/api/alerts';
import { ConsoleError } from '@/contract/errors';
import { defineAction } from '@/core/action';
import { recordAudit } from '@/core/audit/record-audit';
import { inTransaction } from '@/core/context';
import { requireSourceOrGroup } from '@/core/sources/groups';
import { silences } from '@/db/schema/alerts';

export const endSilence = defineAction(alertEndpoints.endSilence, (outer, { name, id }) =>
  inTransaction(outer, async (context) => {
    const { id: sourceId, name: source } = requireSourceOrGroup(context, name);
    const [ended] = await context.store
      .delete(silences)
      .where(and(eq(silences.sourceId, sourceId), eq(silences.id, id)))
      .returning();
    if (!ended) throw new ConsoleError('not-found', `The source ${source} has no silence ${id}.`);
    await recordAudit(context, {
      action: 'silence.ended',
      source,
      detail: { silence: ended.id, rule: ended.rule },
    });
    return {};
  }),
);
