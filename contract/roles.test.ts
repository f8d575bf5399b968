import { expect, test } from 'vitest';
import { includesRole, narrowerScope, roleOn, roles, sourcesWithRole } from './roles';

const groupOf = (name) => (name.startsWith('tenants.') ? 'tenants' : undefined);
const names = ['orders', 'constructor', 'tenants', 'tenants.a', 'tenants.b'];
const on = (scope, name) => roleOn(scope, { name, group: groupOf(name) });

test('the highest role that reaches a source counts, and a role on a group covers its members', () => {
  const scope = {
    role: 'viewer',
    sources: ['orders'],
    sourceRoles: { tenants: 'operator', 'tenants.a': 'admin' },
  };
  expect(names.map((name) => on(scope, name))).toEqual([
    'viewer',
    undefined,
    'operator',
    'admin',
    'operator',
  ]);
  expect(sourcesWithRole(scope, 'approver')).toEqual(['tenants.a']);
  expect(sourcesWithRole({ ...scope, sources: null }, 'viewer')).toBeNull();
});

test("on every source, a token has exactly the lower of its own role and its owner's", () => {
  const limits = [null, [], ['orders'], ['tenants'], ['tenants.a'], ['orders', 'tenants.b']];
  const scopes = roles.flatMap((role) => limits.map((sources) => ({ role, sources })));
  const further = [
    {},
    ...names.flatMap((name) => roles.map((role) => ({ [name]: role }))),
    { tenants: 'operator', 'tenants.a': 'admin' },
  ];
  const owners = scopes.flatMap((scope) => further.map((sourceRoles) => ({ ...scope, sourceRoles })));
  const wrong = owners.flatMap((owner) =>
    scopes.flatMap((token) => {
      const narrowed = narrowerScope(token, owner, groupOf);
      const isWrong = (name) => {
        const [own, owned] = [on(token, name), on(owner, name)];
        return on(narrowed, name) !== (own && owned && (includesRole(own, owned) ? owned : own));
      };
      return names.filter(isWrong).map((name) => ({ token, owner, name }));
    }),
  );
  expect(wrong.slice(0, 3)).toEqual([]);
});
