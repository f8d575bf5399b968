import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import Provider from 'oidc-provider';

const client = { clientId: 'outbox-console', clientSecret: 'a client secret for tests' };

/** The settings for a provider at `issuer`, which need not be running yet. */
export const providerSettings = (issuer, groups) => ({ issuer, ...client, label: 'Example ID', groups });

/** A real OpenID provider on loopback. `people` maps each name to their groups, and may be changed while it runs. */
export async function startProvider(issuer, consoleUrl, people) {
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
    claims: { email: ['email', 'email_verified'], groups: ['groups'] },
    pkce: { required: () => true },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    // Its built-in form loads a font from another host.
    features: { devInteractions: { enabled: false } },
    findAccount: (_, name) => ({
      accountId: name,
      claims: () => ({ sub: name, email: `${name}@example.com`, email_verified: true, groups: people[name] }),
    }),
  });
  provider.use(async (call, next) => {
    if (!call.path.startsWith('/interaction/')) return next();
    if (call.method === 'GET') {
      call.type = 'html';
      call.body =
        '<link rel="icon" href="data:,"><form method="post"><label>Name <input name="name"></label></form>';
      return undefined;
    }
    const accountId = new URLSearchParams(await text(call.req)).get('name');
    const grant = new provider.Grant({ accountId, clientId: client.clientId });
    grant.addOIDCScope('openid email groups');
    const result = { login: { accountId }, consent: { grantId: await grant.save() } };
    call.status = 303;
    return call.redirect(await provider.interactionResult(call.req, call.res, result));
  });
  const server = provider.listen(Number(new URL(issuer).port), '127.0.0.1');
  await once(server, 'listening');
  return () => server.close().closeAllConnections();
}
