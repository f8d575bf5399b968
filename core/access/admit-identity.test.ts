import { eq } from 'drizzle-orm';
import { expect, test } from 'vitest';
import { actorFor, findActor } from '@/core/actors';
import { inTransaction } from '@/core/context';
import { users } from '@/db/schema/access';
import { createContexts } from '@/test/support/context';
import { ordersMapping } from '@/test/support/orders';
import { admitIdentity } from './admit-identity';
import { changeUser } from './change-user';
import { checkPassword } from './check-password';
import { identifyToken, identifyUser } from './identify';
import { inviteUser } from './invite-user';
import { setPassword } from './set-password';
import { issueToken } from './tokens';

const issuer = 'https://login.example.com';
const groups = {
  staff: 'viewer',
  sre: 'approver',
  shop: { role: 'approver', sources: ['orders'] },
  till: { role: 'operator', sources: ['orders', 'billing'] },
  finance: { role: 'approver', sources: ['billing'] },
};

async function setUp(settings = {}) {
  const source = { ...ordersMapping, url: 'postgres://app@127.0.0.1/never-opened' };
  const signIn = {
    passwords: false,
    oidc: { issuer, clientId: 'console', clientSecret: 'secret', groups, ...settings },
  };
  const contexts = await createContexts({ orders: source, billing: source }, { signIn });
  const admit = (identity) =>
    inTransaction(contexts.system, (context) =>
      admitIdentity(context, context.config.signIn.oidc, {
        issuer,
        subject: 'one',
        email: 'One@example.com',
        groups: ['staff'],
        ...identity,
      }),
    );
  return { ...contexts, admit };
}

test('each sign-in sets the role from the groups, and a lesser group never widens a higher one', async () => {
  const { system, admit } = await setUp();
  for (const [held, role, sources] of [
    [['staff', 'unknown', 'constructor'], 'viewer', undefined],
    [['staff', 'shop'], 'approver', ['orders']],
    [['shop', 'finance'], 'approver', ['billing', 'orders']],
    [['shop', 'sre'], 'approver', undefined],
  ]) {
    const { userId } = await admit({ groups: held });
    expect(await actorFor(system, userId)).toMatchObject({ email: 'one@example.com', role, sources });
    expect((await actorFor(system, userId)).sourceRoles).toEqual({});
  }
});

test('with `combineGroups`, each group gives its role on its sources, until the person leaves it', async () => {
  const { system, admit } = await setUp({ combineGroups: true });
  for (const [held, ...expected] of [
    [['staff', 'shop', 'till'], 'viewer', undefined, { orders: 'approver', billing: 'operator' }],
    [['shop', 'till'], 'approver', ['orders'], { billing: 'operator' }],
    [['sre', 'till'], 'approver', undefined, {}],
    [['staff', 'shop'], 'viewer', undefined, { orders: 'approver' }],
    [[], 'viewer', [], {}],
  ]) {
    await admit({ groups: held });
    const { role, sources, sourceRoles } = await findActor(system, eq(users.email, 'one@example.com'));
    expect([role, sources, sourceRoles]).toEqual(expected);
  }
});

test('someone who has lost their groups is refused, and loses their tokens', async () => {
  const { system, admit } = await setUp();
  const { userId } = await admit({ groups: ['sre'] });
  const token = { name: 'test', role: 'approver', sources: null, expiresIn: '1d' };
  const { secret } = await issueToken(system, await actorFor(system, userId), token);
  expect(await admit({ groups: [] })).toEqual({ refusal: 'no-role' });
  expect(await identifyToken(system, secret)).toEqual({ type: 'nobody' });
  expect(await actorFor(system, userId)).toMatchObject({ role: 'viewer', sources: [] });
});

test('an account is taken over only by a verified email, once, and then has no password', async () => {
  const { system, admin, operator, admit } = await setUp();
  const { id, email } = operator.actor;
  await setPassword(system, id, 'a long enough password');
  expect(await identifyUser(system, id)).toEqual({ type: 'nobody' });
  expect(await admit({ email, emailVerified: false })).toEqual({ refusal: 'no-email' });
  expect(await admit({ email })).toEqual({ refusal: 'email-taken' });
  expect(await admit({ email, emailVerified: true })).toEqual({ userId: id });
  expect(await identifyUser(system, id)).toMatchObject({ role: 'viewer' });
  expect(await admit({ email, emailVerified: true, subject: 'two' })).toEqual({ refusal: 'email-taken' });

  expect(await checkPassword(system, email, 'a long enough password')).toBeUndefined();
  await expect(inviteUser(admin, { id })).rejects.toThrow('has no password');
  await expect(changeUser(admin, { id, role: 'admin' })).rejects.toThrow('from their groups');
  await changeUser(admin, { id, disabled: true });
  expect(await admit({ email })).toEqual({ refusal: 'disabled' });
});
