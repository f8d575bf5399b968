import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import Provider from 'oidc-provider';

const client = { clientId: 'outbox-console', clientSecret: 'a client secret for tests' };

/** The settings for a provider at `issuer`, which need not be running yet. */
export const providerSettings = (issuer, groups) => ({ issuer, ...client, label: 'Example ID', groups });

/**
 * A real OpenID provider on loopback. `people` maps each name to their groups, and may be changed while it runs.
 * `claims` is given 'id_token' or 'userinfo' and the usual claims, and returns those to send there. `scopes` maps
 * each scope to its claims; any other is refused.
 */
export async function startProvider(issuer, consoleUrl, people, { claims, scopes } = {}) {
  const provider = new Provider(issuer, {
    clients: [
      {
        client_id: client.clientId,
        client_secret: client.clientSecret,
        token_endpoint_auth_method: 'client_secret_post',
        redirect_uris: [`${consoleUrl}/api/v1/session/oidc/callback`],
      },
    ],
    jwks: {
      keys: [generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' })],
    },
    cookies: { keys: ['a cookie key for tests'] },
    claims: scopes ?? { email: ['email', 'email_verified'], groups: ['groups'] },
    conformIdTokenClaims: !claims,
    pkce: { required: () => true },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    // Its built-in form loads a font from another host.
    features: { devInteractions: { enabled: false } },
    findAccount: (_, name) => ({
      accountId: name,
      claims(use) {
        const usual = { email: `${name}@example.com`, email_verified: true, groups: people[name] };
        return { sub: name, ...(claims ? claims(use, usual) : usual) };
      },
    }),
  });
  provider.use(async (call, next) => {
    const asked = call.path === '/auth' ? call.query.scope.split(' ') : [];
    if (scopes && asked.some((scope) => scope !== 'openid' && !scopes[scope]))
      return call.redirect(
        `${call.query.redirect_uri}?${new URLSearchParams({ error: 'invalid_scope', state: call.query.state, iss: issuer })}`,
      );
    if (!call.path.startsWith('/interaction/')) return next();
    if (call.method === 'GET') {
      call.type = 'html';
      call.body =
        '<link rel="icon" href="data:,"><form method="post"><label>Name <input name="name"></label></form>';
      return undefined;
    }
    const accountId = new URLSearchParams(await text(call.req)).get('name');
    const grant = new provider.Grant({ accountId, clientId: client.clientId });
    grant.addOIDCScope('openid email profile groups');
    const result = { login: { accountId }, consent: { grantId: await grant.save() } };
    call.status = 303;
    return call.redirect(await provider.interactionResult(call.req, call.res, result));
  });
  const server = provider.listen(Number(new URL(issuer).port), '127.0.0.1');
  await once(server, 'listening');
  return () => server.close().closeAllConnections();
}
