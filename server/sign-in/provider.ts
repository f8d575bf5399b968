import * as openid from 'openid-client';
import { z } from 'zod';
import type { OidcSettings } from '@/contract/config/access';
import type { Identity } from '@/core/access/admit-identity';

/** Random values that tie the provider's answer to the browser that started the sign-in. */
export interface Challenge {
  state: string;
  nonce: string;
  verifier: string;
}

const personClaims = z.object({
  email: z.string().optional().catch(undefined),
  email_verified: z.union([z.boolean(), z.stringbool()]).optional().catch(undefined),
});
const groupNames = z.union([z.array(z.string()), z.string().transform((name) => [name])]).catch([]);

/** Fetches the provider's metadata for each sign-in, so that the console can start while the provider is down. */
function discover({
  issuer,
  clientId,
  clientSecret,
  clientAuthentication,
}: OidcSettings): Promise<openid.Configuration> {
  const authenticate = clientAuthentication === 'basic' ? openid.ClientSecretBasic : openid.ClientSecretPost;
  return openid.discovery(new URL(issuer), clientId, undefined, authenticate(clientSecret), {
    timeout: 10,
    // The config allows http:// on loopback only.
    execute: [
      ...(issuer.startsWith('http:') ? [openid.allowInsecureRequests] : []),
      openid.enableNonRepudiationChecks,
    ],
  });
}

export async function challengeProvider(
  settings: OidcSettings,
  callbackUrl: string,
): Promise<{ url: string; challenge: Challenge }> {
  const challenge = {
    state: openid.randomState(),
    nonce: openid.randomNonce(),
    verifier: openid.randomPKCECodeVerifier(),
  };
  const url = openid.buildAuthorizationUrl(await discover(settings), {
    redirect_uri: callbackUrl,
    scope: [...new Set(['openid', ...settings.scopes])].join(' '),
    state: challenge.state,
    nonce: challenge.nonce,
    code_challenge: await openid.calculatePKCECodeChallenge(challenge.verifier),
    code_challenge_method: 'S256',
  });
  return { url: url.href, challenge };
}

export async function readIdentity(
  settings: OidcSettings,
  answer: URL,
  challenge: Challenge,
): Promise<Identity> {
  const provider = await discover(settings);
  const tokens = await openid.authorizationCodeGrant(provider, answer, {
    expectedState: challenge.state,
    expectedNonce: challenge.nonce,
    pkceCodeVerifier: challenge.verifier,
  });
  const idToken = tokens.claims();
  if (!idToken) throw new Error('The provider sent no ID token.');
  // Some providers put the email and the groups in the ID token, and others only in the UserInfo response.
  const complete = 'email' in idToken && settings.groupsClaim in idToken;
  const userInfo: Record<string, unknown> =
    complete || !provider.serverMetadata().userinfo_endpoint
      ? {}
      : await openid.fetchUserInfo(provider, tokens.access_token, idToken.sub);
  const { email, email_verified } = personClaims.parse('email' in idToken ? idToken : userInfo);
  const groups = groupNames.parse(idToken[settings.groupsClaim] ?? userInfo[settings.groupsClaim]);
  return { issuer: idToken.iss, subject: idToken.sub, email, emailVerified: email_verified, groups };
}
