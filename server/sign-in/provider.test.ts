import { expect, onTestFinished, test } from 'vitest';
import { admitIdentity } from '@/core/access/admit-identity';
import { changeUser } from '@/core/access/change-user';
import { identifyToken } from '@/core/access/identify';
import { issueToken } from '@/core/access/tokens';
import { actorFor } from '@/core/actors';
import { inTransaction } from '@/core/context';
import { providerSettings, startProvider } from '@/e2e/support/oidc-provider';
import { createContexts } from '@/test/support/context';
import { freePort } from '@/test/support/server';
import { challengeProvider, readIdentity } from './provider';

const withoutGroupsScope = { email: ['email', 'email_verified'], profile: ['groups'] };

async function setUp(behaviour, settings = {}) {
  const issuer = `http://127.0.0.1:${await freePort()}`;
  const oidc = { ...providerSettings(issuer, { staff: 'viewer' }), ...settings };
  const app = await createContexts({}, { signIn: { oidc } });
  const { publicUrl, config } = app.system;
  const callback = `${publicUrl}/api/v1/session/oidc/callback`;
  const people = { newcomer: ['staff'], operator: ['staff'] };
  onTestFinished(await startProvider(issuer, publicUrl, people, behaviour));

  /** Goes through the provider as a browser would, up to its redirect to the console. */
  async function signIn(name) {
    const asked = await challengeProvider(config.signIn.oidc, callback);
    const cookies = new Map();
    let url = new URL(asked.url);
    while (url.origin === issuer) {
      const form = url.pathname.startsWith('/interaction/') && {
        method: 'POST',
        body: new URLSearchParams({ name }),
      };
      const cookie = [...cookies.values()].join('; ');
      const { headers } = await fetch(url, { redirect: 'manual', headers: { cookie }, ...form });
      for (const line of headers.getSetCookie()) cookies.set(line.split('=')[0], line.split(';')[0]);
      url = new URL(headers.get('location'), url);
    }
    const identity = await readIdentity(config.signIn.oidc, url, asked.challenge);
    return inTransaction(app.system, (context) => admitIdentity(context, config.signIn.oidc, identity));
  }
  /** Returns a check of whether a token of theirs still works. */
  async function tokenOf({ userId }) {
    const token = { name: 'test', role: 'viewer', sources: null, expiresIn: '1d' };
    const { secret } = await issueToken(app.system, await actorFor(app.system, userId), token);
    return async () => (await identifyToken(app.system, secret)).type === 'user';
  }
  return { ...app, people, signIn, tokenOf };
}

test('a provider with no `groups` scope is not asked for it, and its silence on groups revokes nothing', async () => {
  const { signIn, people, tokenOf } = await setUp({ scopes: withoutGroupsScope });
  const works = await tokenOf(await signIn('newcomer'));
  people.newcomer = undefined;
  expect(await signIn('newcomer')).toEqual({ refusal: 'no-groups' });
  expect(await works()).toBe(true);
  people.newcomer = [];
  expect(await signIn('newcomer')).toEqual({ refusal: 'no-role' });
  expect(await works()).toBe(false);
});

test('scopes that the config lists are sent as they are', async () => {
  const { signIn } = await setUp({ scopes: withoutGroupsScope }, { scopes: ['email', 'groups'] });
  await expect(signIn('newcomer')).rejects.toMatchObject({ error: 'invalid_scope' });
});

test('UserInfo can say that an email is verified, but only the same email', async () => {
  let email = 'another@example.com';
  const claims = (use, usual) =>
    use === 'id_token' ? { ...usual, email_verified: undefined } : { ...usual, email };
  const { signIn, operator } = await setUp({ claims });
  expect(await signIn('operator')).toEqual({ refusal: 'email-taken' });
  email = 'Operator@example.com';
  expect(await signIn('operator')).toEqual({ userId: operator.actor.id });
});

test('where the provider verifies no email, an admin links the account to one subject', async () => {
  const { signIn, admin, operator } = await setUp({
    claims: (_, usual) => ({ ...usual, email_verified: undefined }),
  });
  const { id } = operator.actor;
  await changeUser(admin, { id, providerSubject: 'someone else' });
  expect(await signIn('operator')).toEqual({ refusal: 'email-taken' });
  await changeUser(admin, { id, providerSubject: 'operator' });
  expect(await signIn('operator')).toEqual({ userId: id });
  expect(await changeUser(admin, { id })).toMatchObject({ singleSignOn: true, providerSubject: null });
});

test('someone with too many groups to list is refused for that, and keeps their tokens', async () => {
  let isOverLimit = false;
  const elsewhere = {
    _claim_names: { groups: 'src1' },
    _claim_sources: { src1: { endpoint: 'http://127.0.0.1/groups' } },
  };
  const claims = (_, { groups, ...usual }) => ({ ...usual, ...(isOverLimit ? elsewhere : { groups }) });
  const { signIn, tokenOf } = await setUp({ claims });
  const works = await tokenOf(await signIn('newcomer'));
  isOverLimit = true;
  expect(await signIn('newcomer')).toEqual({ refusal: 'too-many-groups' });
  expect(await works()).toBe(true);
});
