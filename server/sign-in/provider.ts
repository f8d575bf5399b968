import * as openid from 'openid-client';
import { z } from 'zod';
import { defaultScopes, type OidcSettings } from '@/contract/config/access';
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

/** Entra and Google refuse a request for a scope that they do not have. */
function leavesOutGroups({ scopes }: OidcSettings, provider: openid.Configuration): boolean {
  return !scopes && provider.serverMetadata().scopes_supported?.includes('groups') === false;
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
  const provider = await discover(settings);
  const scopes = (settings.scopes ?? defaultScopes).filter(
    (scope) => scope !== 'groups' || !leavesOutGroups(settings, provider),
  );
  const url = openid.buildAuthorizationUrl(provider, {
    redirect_uri: callbackUrl,
    scope: [...new Set(['openid', ...scopes])].join(' '),
    state: challenge.state,
    nonce: challenge.nonce,
    code_challenge: await openid.calculatePKCECodeChallenge(challenge.verifier),
    code_challenge_method: 'S256',
  });
  return { url: url.href, challenge };
}

type Claims = Record<string, unknown>;

/** UserInfo can vouch for the ID token's email only if it has the same one. */
function emailIn(idToken: Claims, userInfo: Claims): Pick<Identity, 'email' | 'emailVerified'> {
  const other = personClaims.parse(userInfo);
  const { email, email_verified } = 'email' in idToken ? personClaims.parse(idToken) : other;
  const isSame = email?.toLowerCase() === other.email?.toLowerCase();
  return { email, emailVerified: email_verified ?? (isSame ? other.email_verified : undefined) };
}

/** For a person in very many groups, Entra says where to fetch them instead of listing them. */
function pointsElsewhere({ _claim_names: names }: Claims, claim: string): boolean {
  return typeof names === 'object' && names !== null && Object.hasOwn(names, claim);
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
  const { groupsClaim } = settings;
  const isEnough = 'email' in idToken && (groupsClaim in idToken || pointsElsewhere(idToken, groupsClaim));
  const userInfo: Claims =
    (isEnough && 'email_verified' in idToken) || !provider.serverMetadata().userinfo_endpoint
      ? {}
      : await openid.fetchUserInfo(provider, tokens.access_token, idToken.sub).catch((error: unknown) => {
          // Without it the email only counts as unverified, which keeps nobody from their own account.
          if (isEnough) return {};
          throw error;
        });
  const groups = idToken[groupsClaim] ?? userInfo[groupsClaim];
  const whyAbsent = [idToken, userInfo].some((claims) => pointsElsewhere(claims, groupsClaim))
    ? 'too-many-groups'
    : leavesOutGroups(settings, provider)
      ? 'no-groups'
      : undefined;
  return {
    issuer: idToken.iss,
    subject: idToken.sub,
    ...emailIn(idToken, userInfo),
    groups: groupNames.parse(groups),
    groupsUnknown: groups === undefined ? whyAbsent : undefined,
  };
}
