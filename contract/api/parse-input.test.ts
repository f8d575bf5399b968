import { expect, test } from 'vitest';
import { endpoints } from './endpoints';
import { parseInput } from './parse-input';

function errorOf(name, input) {
  try {
    parseInput(endpoints[name], input);
  } catch (error) {
    return error;
  }
}

const id = '3f2b8c1e-7a4d-4e6b-9c05-1d2e3f4a5b6c';

test.each([
  ['acceptInvitation', { code: 'c', password: 'p'.repeat(129) }, 'password', 'use at most 128 characters'],
  ['acceptInvitation', { code: 'c', password: 'short' }, 'password', 'use at least 12 characters'],
  ['breakGlass', { id }, 'reason', 'this is required'],
  ['createToken', { name: '   ' }, 'name', 'this is required'],
  ['createToken', { name: 7 }, 'name', 'expected text'],
  ['createToken', { name: 'ci', colour: 'red' }, 'input', 'there is no field named colour'],
  ['createToken', { name: 'ci', sources: [null] }, 'sources.0', 'expected text'],
  ['addUser', { email: 'a@b', role: 'boss' }, 'role', 'expected one of viewer, operator, approver, admin'],
  ['addUser', { email: 'nobody', role: 'viewer' }, 'email', 'expected an email address'],
  ['listAudit', { limit: '5000' }, 'limit', 'must be at most 1,000'],
  ['listAudit', { operation: 'xyz' }, 'operation', 'expected an operation’s id, or the start of one'],
])('%s says what is wrong with %j', (name, input, path, problem) => {
  expect(errorOf(name, input)).toMatchObject({
    code: 'invalid-input',
    message: `${path}: ${problem}`,
    fields: [{ path, problem }],
  });
});

test('no field of any endpoint answers in the validator’s own words', () => {
  const values = [undefined, null, '', ' ', 'x', 'x'.repeat(5000), -1, 0.5, 1e30, true, [], [{}], { x: 1 }];
  const messages = Object.entries(endpoints).flatMap(([name, { input }]) =>
    values.flatMap((value) =>
      Object.keys(input.shape).map((field) => errorOf(name, { [field]: value })?.message),
    ),
  );
  expect(messages.filter(Boolean).length).toBeGreaterThan(1000);
  expect(
    messages.filter((message) => /Invalid |Too (big|small)|Unrecognized|received/.test(message)),
  ).toEqual([]);
});

test('an email address needs no dot in its host', () => {
  expect(parseInput(endpoints.addUser, { email: 'Admin@localhost', role: 'admin' }).email).toBe(
    'admin@localhost',
  );
});
