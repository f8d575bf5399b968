import { accessEndpoints } from '@/contract/api/access';
import { day, minute, second } from '@/contract/duration';
import { ConsoleError } from '@/contract/errors';
import { countOf } from '@/contract/wording';
import { checkPassword, lockCredential } from '@/core/access/check-password';
import { needsFirstAdmin, requirePasswords } from '@/core/access/invitations';
import { type Allowance, countAttempt, uncountAttempt } from '@/core/access/throttle';
import { defineAction } from '@/core/action';
import { recordAudit, recordAuditAlone } from '@/core/audit/record-audit';
import { inTransaction } from '@/core/context';
import type { RequestContext } from '@/server/http/route';
import { sealCookie, unsealCookie } from './cookies';
import { endSession, startSession } from './sessions';

interface KnownBrowser {
  email: string;
  id: string;
}

/**
 * A browser that has signed in to the account before gets its own allowance, so an attacker cannot lock the
 * owner out.
 */
function allowancesFor(context: RequestContext, email: string): Allowance[] {
  const browser = unsealCookie<KnownBrowser>(context, 'browser');
  if (browser?.email === email) return [{ kind: 'browser', name: browser.id }];
  return [
    { kind: 'address', name: context.address },
    { kind: 'account', name: email },
  ];
}

async function signInWithPassword(outer: RequestContext, email: string, password: string): Promise<void> {
  const credential = await checkPassword(outer, email, password);
  const started =
    credential &&
    (await inTransaction(
      outer,
      async (context) =>
        (await lockCredential(context, credential)) && startSession(context, credential.userId, 'password'),
    ));
  if (started) return;
  await recordAuditAlone(outer, { action: 'session.refused', detail: { email, address: outer.address } });
  throw new ConsoleError('not-signed-in', 'The email or the password is wrong.');
}

export const getSession = defineAction(accessEndpoints.getSession, async (context: RequestContext) => {
  const { actor, runtime } = context;
  const { passwords, oidc } = context.config.signIn;
  return {
    user:
      actor.type === 'user'
        ? {
            id: actor.id,
            email: actor.email,
            role: actor.role,
            sources: actor.sources ?? null,
            sourceRoles: actor.sourceRoles ?? {},
          }
        : null,
    passwords,
    singleSignOn: oidc ? { label: oidc.label } : null,
    demoRoles: runtime.demo?.accounts.map(({ role }) => role) ?? [],
    needsFirstAdmin: actor.type === 'nobody' && (await needsFirstAdmin(context)),
  };
});

export const signIn = defineAction(
  accessEndpoints.signIn,
  async (context: RequestContext, { email, password }) => {
    requirePasswords(context);
    const allowances = allowancesFor(context, email);
    const waitMs = await countAttempt(context, allowances);
    if (waitMs !== undefined) {
      context.responseHeaders.set('retry-after', String(Math.ceil(waitMs / second)));
      const wait = countOf(Math.ceil(waitMs / minute), 'minute');
      throw new ConsoleError('too-many-requests', `Too many sign-ins have failed. Try again in ${wait}.`);
    }
    await signInWithPassword(context, email, password);
    await uncountAttempt(context, allowances);
    sealCookie(context, 'browser', { email, id: crypto.randomUUID() } satisfies KnownBrowser, 365 * day);
    return {};
  },
);

export const signInToDemo = defineAction(
  accessEndpoints.signInToDemo,
  async (context: RequestContext, { role }) => {
    const account = context.runtime.demo?.accounts.find((candidate) => candidate.role === role);
    if (!account) throw new ConsoleError('not-found', 'One-click sign-in exists only in the demo.');
    await signInWithPassword(context, account.email, account.password);
    return {};
  },
);

export const signOut = defineAction(accessEndpoints.signOut, (outer: RequestContext) =>
  inTransaction(outer, async (context) => {
    if (context.actor.type !== 'user' || context.actor.via !== 'session') return {};
    await endSession(context);
    await recordAudit(context, { action: 'session.ended' });
    return {};
  }),
);
