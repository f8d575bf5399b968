import { accessEndpoints, type SingleSignOnError } from '@/contract/api/access';
import { apiPrefix } from '@/contract/api/endpoint';
import type { OidcSettings } from '@/contract/config/access';
import { minute } from '@/contract/duration';
import { ConsoleError } from '@/contract/errors';
import { admitIdentity } from '@/core/access/admit-identity';
import { defineAction } from '@/core/action';
import { recordAudit } from '@/core/audit/record-audit';
import { type Context, inTransaction } from '@/core/context';
import { loggableError } from '@/core/loggable-error';
import type { RequestContext } from '@/server/http/route';
import { clearCookie, sealCookie, unsealCookie } from './cookies';
import { type Challenge, challengeProvider, readIdentity } from './provider';
import { startSession } from './sessions';

interface Attempt extends Challenge {
  next: string;
}

const attemptCookie = 'single-sign-on';

const callbackUrl = ({ publicUrl }: Context): string =>
  publicUrl + apiPrefix + accessEndpoints.finishSingleSignOn.path;

const backToSignIn = ({ publicUrl }: Context, error: SingleSignOnError): { location: string } => ({
  location: `${publicUrl}/sign-in?error=${error}`,
});

function requireProvider({ config }: Context): OidcSettings {
  if (!config.signIn.oidc) throw new ConsoleError('not-found', 'Single sign-on is not set up here.');
  return config.signIn.oidc;
}

function logFailure({ log }: Context, error: unknown): undefined {
  // The provider's error code, such as invalid_client, is what an admin needs to fix this.
  const { error: providerError } = error as { error?: string };
  log.warn({ error: loggableError(error), providerError }, 'Single sign-on failed');
}

export const startSingleSignOn = defineAction(
  accessEndpoints.startSingleSignOn,
  async (context: RequestContext, { next }) => {
    const asked = await challengeProvider(requireProvider(context), callbackUrl(context)).catch(
      (error: unknown) => logFailure(context, error),
    );
    if (!asked) return backToSignIn(context, 'provider-unreachable');
    sealCookie(context, attemptCookie, { ...asked.challenge, next } satisfies Attempt, 10 * minute);
    return { location: asked.url };
  },
);

export const finishSingleSignOn = defineAction(
  accessEndpoints.finishSingleSignOn,
  async (outer: RequestContext, query) => {
    const settings = requireProvider(outer);
    const attempt = unsealCookie<Attempt>(outer, attemptCookie);
    if (!attempt || attempt.state !== query.state) return backToSignIn(outer, 'expired');
    clearCookie(outer, attemptCookie);
    const answer = new URL(`${callbackUrl(outer)}?${new URLSearchParams(query).toString()}`);
    const identity = await readIdentity(settings, answer, attempt).catch((error: unknown) =>
      logFailure(outer, error),
    );
    if (!identity) return backToSignIn(outer, 'provider-refused');

    return inTransaction(outer, async (context) => {
      const admission = await admitIdentity(context, settings, identity);
      if ('userId' in admission && (await startSession(context, admission.userId, 'single-sign-on'))) {
        // `next` starts with a slash, so after our own address it cannot name another host.
        return { location: new URL(context.publicUrl + attempt.next).href };
      }
      const refusal = 'refusal' in admission ? admission.refusal : 'disabled';
      const { email, subject, groups } = identity;
      await recordAudit(context, {
        action: 'session.refused',
        detail: { email, subject, groups, refusal, address: context.address },
      });
      return backToSignIn(context, refusal);
    });
  },
);
