import { readdirSync, readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { endpoints } from '@/contract/api/endpoints';
import { addPerson, browserAt, firstAdminLink, joinBy } from '@/test/support/browser-session';
import { startCommand, writeConfig } from '@/test/support/console-process';
import { createOrders } from '@/test/support/orders';
import { leastRoles } from './least-roles';

const ladder = ['public', 'viewer', 'operator', 'approver', 'admin'];
const table = Object.entries(leastRoles).map(([name, [least, input = {}]]) => ({ name, least, input }));
let server, first, operation, people, limited;

/** Aims the endpoint at the source `billing`, its operation, or its first message. */
function call(caller, { name, input }) {
  const [method, template] = name.split(' ');
  const path = template
    .replace('{name}', 'billing')
    .replace('messages/{id}', 'messages/1')
    .replace('{id}', operation);
  return method === 'GET'
    ? caller(method, `${path}?${new URLSearchParams(input)}`)
    : caller(method, path, input);
}

beforeAll(async () => {
  const { source, add } = await createOrders({ retention: { keep: '7d' }, masking: { reveal: 'operator' } });
  await add(2, { status: "'dead'", last_error: "'No'" });
  const { args } = await writeConfig({ orders: source, billing: source });
  server = await startCommand(['serve', ...args]);
  first = await joinBy(server.url, await firstAdminLink(server), 'first@example.com');
  [limited, ...people] = await Promise.all([
    addPerson(server, first, 'limited@example.com', 'admin', ['orders']),
    ...ladder
      .slice(1)
      .map(async (role) => ({ role, ...(await addPerson(server, first, `${role}@example.com`, role)) })),
  ]);
  people.push({ role: 'public', browser: browserAt(server.url), script: server.api('oc_unknown') });

  operation = (await first('POST', '/operations', { source: 'billing', kind: 'replay' })).body.id;
  await vi.waitUntil(
    async () => (await first('GET', `/operations/${operation}`)).body.status === 'previewed',
    30_000,
  );
  await first('POST', `/operations/${operation}/submit`, { reason: 'To test' });
});
afterAll(() => server.stop());

test('the table, the contract and the route files name the same endpoints', () => {
  const bound = readdirSync('app', { recursive: true })
    .filter((file) => /(^|\/)route\.\w+$/.test(file))
    .flatMap((file) => {
      const path = file.replace(/^api\/v1|\/route\.ts$/g, '').replace(/\[(\w+)\]/g, '{$1}');
      const exports = readFileSync(`app/${file}`, 'utf8').match(/^export .*/gm);
      return exports.map((line) => `${/^export const (\w+) = route\(/.exec(line)?.[1]} ${path}`);
    });
  const declared = Object.values(endpoints).map(({ method, path }) => `${method} ${path}`);
  expect(Object.keys(leastRoles).sort()).toEqual(declared.sort());
  expect(bound.sort()).toEqual(declared.sort());
});

describe('an admin of `orders` alone', () => {
  const ofOneSource = ({ name }) =>
    /^POST \/operations$| \/(sources|operations)\/\{| \/post-mortem/.test(name);
  const ofAllSources = ({ name }) =>
    / \/(users|setup|receivers|config(\/reload)?$|audit\/verification)/.test(name);

  test.each(table.filter(ofOneSource))('finds no `billing` at $name', async (row) => {
    const { status, body } = await call(limited.script, row);
    expect([status, body.error.message]).toEqual([
      404,
      expect.stringMatching(/^There is no (source named billing|(such )?operation)/),
    ]);
  });

  test.each(table.filter(ofAllSources))('is refused $name', async (row) => {
    expect((await call(limited.script, row)).status).toBe(403);
  });

  const others = table.filter(
    (row) => !ofOneSource(row) && !ofAllSources(row) && !row.name.includes('/demo/'),
  );
  test.each(others)('learns nothing of `billing` from $name', async (row) => {
    const { status, body } = await call(limited.script, row);
    expect(status).toBeLessThan(500);
    expect(JSON.stringify(body)).not.toMatch(new RegExp(`billing|${operation}`));
  });

  test.each(['/sources', '/operations', '/retention', '/audit', '/audit/export'])(
    'cannot ask %s for `billing`, which others see there',
    async (path) => {
      expect(JSON.stringify((await people[0].script('GET', path)).body)).toContain('billing');
      const { body } = await limited.script('GET', `${path}?source=billing`);
      expect(JSON.stringify(body.items ?? body.error?.code ?? body)).not.toContain('billing');
    },
  );
});

describe.each([
  ['a viewer of all who is admin of `orders`', { role: 'viewer', sourceRoles: { orders: 'admin' } }],
  [
    'an admin of `orders` who is viewer of `billing`',
    { role: 'admin', sources: ['orders'], sourceRoles: { billing: 'viewer' } },
  ],
])('%s', (_, scope) => {
  let callers;
  beforeAll(async () => {
    const { link } = (await first('POST', '/users', { email: `mixed-${scope.role}@example.com`, ...scope }))
      .body;
    const browser = await joinBy(server.url, link);
    callers = [browser, server.api((await browser('POST', '/tokens', { name: 'test' })).body.secret)];
  });

  const beyondViewer = table.filter(
    ({ name, least }) => ladder.indexOf(least) > 1 && !name.includes('/demo/'),
  );
  test.each(beyondViewer)('is refused $name on `billing`, and in general', async (row) => {
    for (const caller of callers) {
      const { status, body } = await call(caller, row);
      expect([status, body.error.message]).toEqual([
        403,
        expect.stringContaining(`takes the ${row.least} role`),
      ]);
    }
  });

  test('sees `billing`, and starts a dry run on `orders`', async () => {
    for (const caller of callers) {
      expect((await caller('GET', `/operations/${operation}`)).status).toBe(200);
      expect((await caller('POST', '/operations', { source: 'orders', kind: 'replay' })).status).toBe(200);
    }
  });
});

test.each(table)('$name takes $least', async (row) => {
  for (const { role, browser, script } of people) {
    for (const [by, caller] of Object.entries({ token: script, cookie: browser })) {
      const { status, body } = await call(caller, row);
      const who = `as ${role}, by ${by}: ${JSON.stringify(body).slice(0, 200)}`;
      if (ladder.indexOf(role) < ladder.indexOf(row.least)) {
        expect(status, who).toBe(role === 'public' ? 401 : 403);
        if (role !== 'public') expect(body.error.message, who).toContain(`takes the ${row.least} role`);
      } else {
        // The action may still refuse for a reason of its own, such as a request that is someone else's.
        expect([200, 400, 403, 404, 409, 422], who).toContain(status);
        expect(body.error?.message ?? '', who).not.toMatch(/^This takes the|no such endpoint|own pages/);
      }
    }
  }
});
