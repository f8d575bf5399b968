import { eq } from 'drizzle-orm';
import { retentionEndpoints } from '@/contract/api/retention';
import { ConsoleError } from '@/contract/errors';
import { defineAction } from '@/core/action';
import { recordAudit } from '@/core/audit/record-audit';
import { inTransaction } from '@/core/context';
import { readHolds } from '@/core/protection/holds';
import { auditDetailOf } from '@/core/protection/mask-hold';
import { locateForHolds } from '@/core/protection/places';
import { holds } from '@/db/schema/retention';
import { readDepartedSources } from './departed-sources';
import { callerHasRole } from './describe-hold';
import { requireSourceOrGroup } from '@/core/sources/groups';

export const liftHold = defineAction(retentionEndpoints.liftHold, async (outer, { name, id, reason }) => {
  const departed = (await readDepartedSources(outer)).find((source) => source.name === name);
  const source = departed ?? requireSourceOrGroup(outer, name);
  await locateForHolds(outer);
  return inTransaction(outer, async (context) => {
    const hold = (await readHolds(context, source.id)).find((one) => one.id === id.toLowerCase());
    if (hold && hold.sourceId !== source.id && !callerHasRole(context, 'approver', hold.placedIn))
      throw new ConsoleError(
        'forbidden',
        callerHasRole(context, 'viewer', hold.placedIn)
          ? `This hold was placed in ${hold.placedIn}. Lifting it takes the approver role there.`
          : 'This hold was placed in another source, on which you have no role.',
      );
    const lifted = hold ? await context.store.delete(holds).where(eq(holds.id, id)).returning() : [];
    if (!hold || lifted.length === 0)
      throw new ConsoleError('not-found', `The source ${name} has no hold ${id}.`);
    await recordAudit(context, {
      action: 'hold.lifted',
      source: name,
      reason,
      detail: auditDetailOf(context, name, hold),
    });
    return {};
  });
});
