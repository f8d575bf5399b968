import { actorFor } from '@/core/actors';
import { recordAudit } from '@/core/audit/record-audit';
import type { RequestContext } from '@/server/http/route';
import { passOnCookies } from './cookies';

/** Call it in a transaction, so that the session and its audit entry commit together. False if the user is disabled. */
export async function startSession(
  context: RequestContext,
  userId: string,
  method: 'password' | 'single-sign-on',
): Promise<boolean> {
  const actor = await actorFor(context, userId);
  if (!actor) return false;
  const cookies = await context.runtime.sessionsOn(context.store).start(userId);
  await recordAudit(
    { ...context, actor },
    { action: 'session.started', detail: { method, address: context.address } },
  );
  passOnCookies(context, cookies);
  return true;
}
