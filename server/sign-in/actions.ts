import { accessEndpoints } from '@/contract/api/access';
import { ConsoleError } from '@/contract/errors';
import { identifyUser } from '@/core/access/identify';
import { needsFirstAdmin } from '@/core/access/invitations';
import { defineAction } from '@/core/action';
import { recordAudit, recordAuditAlone } from '@/core/audit/record-audit';
import { inTransaction } from '@/core/context';
import type { RequestContext } from '@/server/http/route';

function passOnCookies({ responseHeaders }: RequestContext, from: Response): void {
  for (const cookie of from.headers.getSetCookie()) responseHeaders.append('set-cookie', cookie);
}

async function startSession(outer: RequestContext, email: string, password: string): Promise<void> {
  const answer = await inTransaction(outer, async (context) => {
    const { api } = context.runtime.authOn(context.store);
    const answer = await api.signInEmail({ body: { email, password }, asResponse: true });
    if (!answer.ok) return undefined;
    const { user } = (await answer.json()) as { user: { id: string } };
    const actor = await identifyUser(context, user.id);
    if (actor.type === 'nobody') return undefined;
    await recordAudit({ ...context, actor }, { action: 'session.started' });
    return answer;
  });
  if (!answer) {
    await recordAuditAlone(outer, { action: 'session.refused', detail: { email } });
    throw new ConsoleError('not-signed-in', 'The email or the password is wrong.');
  }
  passOnCookies(outer, answer);
}

export const getSession = defineAction(accessEndpoints.getSession, async (context: RequestContext) => {
  const { actor, runtime } = context;
  const { signIn } = context.config;
  return {
    user:
      actor.type === 'user'
        ? { id: actor.id, email: actor.email, role: actor.role, sources: actor.sources ?? null }
        : null,
    passwords: signIn.passwords,
    singleSignOn: signIn.oidc ? { label: signIn.oidc.label } : null,
    demoRoles: runtime.demo?.accounts.map(({ role }) => role) ?? [],
    needsFirstAdmin: actor.type === 'nobody' && (await needsFirstAdmin(context)),
  };
});

export const signIn = defineAction(
  accessEndpoints.signIn,
  async (context: RequestContext, { email, password }) => {
    await startSession(context, email, password);
    return {};
  },
);

export const signInToDemo = defineAction(
  accessEndpoints.signInToDemo,
  async (context: RequestContext, { role }) => {
    const account = context.runtime.demo?.accounts.find((candidate) => candidate.role === role);
    if (!account) throw new ConsoleError('not-found', 'One-click sign-in exists only in the demo.');
    await startSession(context, account.email, account.password);
    return {};
  },
);

export const signOut = defineAction(accessEndpoints.signOut, (outer: RequestContext) =>
  inTransaction(outer, async (context) => {
    const { api } = context.runtime.authOn(context.store);
    passOnCookies(context, await api.signOut({ headers: context.requestHeaders, asResponse: true }));
    await recordAudit(context, { action: 'session.ended' });
    return {};
  }),
);
