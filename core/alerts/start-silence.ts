import { lt } from 'drizzle-orm';
import { alertEndpoints } from '@/contract/api/alerts';
import { ConsoleError } from '@/contract/errors';
import { defineAction } from '@/core/action';
import { recordAudit } from '@/core/audit/record-audit';
import { actorName, inTransaction } from '@/core/context';
import { requireSourceOrGroup } from '@/core/sources/groups';
import { silences } from '@/db/schema/alerts';
import { describeSilence } from './silences';

export const startSilence = defineAction(
  alertEndpoints.startSilence,
  (outer, { name, rule, for: forMs, reason }) =>
    inTransaction(outer, async (context) => {
      const { id: sourceId, name: source } = requireSourceOrGroup(context, name);
      const group = context.sources.get(name)?.group;
      if (group !== undefined)
        throw new ConsoleError(
          'not-supported',
          `A member raises no alerts of its own. Silence its group, ${group}.`,
        );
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
