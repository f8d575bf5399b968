import { lt } from 'drizzle-orm';
import { alertEndpoints } from '@/contract/api/alerts';
import { ConsoleError } from '@/contract/errors';
import { defineAction } from '@/core/action';
import { recordAudit } from '@/core/audit/record-audit';
import { actorName, inTransaction, requireSource } from '@/core/context';
import { silences } from '@/db/schema/alerts';
import { describeSilence } from './silences';

export const startSilence = defineAction(
  alertEndpoints.startSilence,
  (outer, { name, rule, for: forMs, reason }) =>
    inTransaction(outer, async (context) => {
      const { id: sourceId, name: source } = requireSource(context, name);
      if (rule !== null && !Object.hasOwn(context.config.alerts.rules, rule))
        throw new ConsoleError('not-found', `There is no rule named ${rule}.`);
      const silence = {
        id: crypto.randomUUID(),
        sourceId,
        rule,
        until: new Date(context.now().getTime() + forMs),
        reason,
        by: actorName(context.actor),
      };
      await context.store.delete(silences).where(lt(silences.until, context.now()));
      await context.store.insert(silences).values(silence);
      await recordAudit(context, {
        action: 'silence.started',
        source,
        reason,
        detail: { silence: silence.id, rule, until: silence.until },
      });
      return describeSilence({ ...silence, source });
    }),
);
