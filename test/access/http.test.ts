import { Validator } from '@seriousme/openapi-schema-validator';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { endpoints } from '@/contract/api/endpoints';
import { limits } from '@/contract/limits';
import { browserAt } from '@/test/support/browser-session';
import { runCommand, startCommand, tokenFor, writeConfig } from '@/test/support/console-process';
import { createDatabase } from '@/test/support/database';
import { createOrders, ordersMapping } from '@/test/support/orders';
import { freePort } from '@/test/support/server';

const secretWord = 'hunter2-s3cret';
const withPassword = (url) => Object.assign(new URL(url), { password: secretWord }).href;
let server, config, storeDatabase, token, admin;
const logLines = () =>
  server
    .output()
    .split('\n')
    .filter((line) => /^\{.*\}$/.test(line))
    .map((line) => JSON.parse(line));

beforeAll(async () => {
  const { source } = await createOrders();
  storeDatabase = await createDatabase();
  const sources = {
    orders: { ...source, url: withPassword(source.url) },
    down: { ...ordersMapping, url: `postgres://app:${secretWord}@127.0.0.1:${await freePort()}/shop` },
    absent: { ...ordersMapping, url: withPassword(`${source.url}_absent`) },
  };
  config = await writeConfig(sources, {
    store: withPassword(storeDatabase.url),
    trustedProxies: ['127.0.0.1'],
  });
  [server, token] = await Promise.all([
    startCommand(['serve', ...config.args], { env: { LOG_LEVEL: 'debug' } }),
    tokenFor(config.args, 'admin'),
  ]);
  admin = server.api(token);
});
afterAll(() => server.stop());

test('every script on a page carries the nonce of its own response, and nothing else may run', async () => {
  const nonces = [];
  for (const page of ['/sign-in', '/sign-in', '/', '/no-such-page']) {
    const response = await fetch(server.url + page);
    const policy = response.headers.get('content-security-policy');
    const [, nonce] = /script-src 'nonce-([^']+)' 'strict-dynamic';/.exec(policy);
    const scripts = (await response.text()).match(/<script[^>]*>/g);
    expect(scripts.filter((tag) => !tag.includes(`nonce="${nonce}"`))).toEqual([]);
    expect(policy).toMatch(/default-src 'none'.*frame-ancestors 'none'/);
    expect(response.headers.get('x-content-type-options')).toBe('nosniff');
    nonces.push(nonce);
  }
  expect(new Set(nonces).size).toBe(4);
});

test('the longest filter and an export of the most ids fit into an address, and a longer one is explained', async () => {
  const q = encodeURIComponent('漢'.repeat(limits.filterLength));
  const exportOf = (count) => {
    const ids = Array.from({ length: count }, (_, n) => String(10n ** 18n + BigInt(n)));
    return admin(
      'GET',
      `/sources/orders/message-export?state=dead&ids=${encodeURIComponent(JSON.stringify(ids))}`,
    );
  };

  expect(await admin('GET', `/sources/orders/messages?state=dead&q=${q}`)).toMatchObject({
    body: { items: [] },
  });
  expect((await exportOf(limits.selectedIds)).status).toBe(200);
  expect(await exportOf(50_000)).toMatchObject({
    status: 431,
    body: { error: { code: 'address-too-long', message: expect.stringContaining('1 MiB') } },
  });
});

test('a request that the API cannot take gets an error that a script can read', async () => {
  const post = async (body) => {
    const headers = { authorization: `Bearer ${token}` };
    const response = await fetch(`${server.url}/api/v1/users`, {
      method: 'POST',
      headers,
      body,
      duplex: 'half',
    });
    return [response.status, (await response.json()).error.message];
  };
  const tooLarge = 'x'.repeat(limits.requestBodyBytes + 1);
  expect(await post(tooLarge)).toEqual([413, 'The request body is larger than 2 MiB.']);
  expect(await post(new Blob([tooLarge]).stream())).toEqual([413, 'The request body is larger than 2 MiB.']);
  expect(await post('{"email":')).toEqual([400, 'The request body is not valid JSON.']);
  expect((await post(`{"email":${'['.repeat(10_000)}${']'.repeat(10_000)}}`))[0]).toBe(400);
  expect((await admin('GET', '/nothing')).body.error.code).toBe('not-found');
  expect((await admin('GET', '/sources/100%')).body.error.message).toContain('%25');
  const wrongMethod = await admin('PUT', '/users');
  expect([wrongMethod.status, wrongMethod.headers.get('allow')]).toEqual([405, 'GET, POST']);
});

test("a request's log line has its id and the caller's address, and not its query", async () => {
  const headers = {
    authorization: `Bearer ${token}`,
    'x-request-id': 'from-the-proxy',
    'x-forwarded-for': '192.0.2.1, 192.0.2.7',
  };
  const response = await browserAt(server.url, headers)('GET', '/audit?actor=private-words');
  expect(response.headers.get('x-request-id')).toBe('from-the-proxy');
  await expect
    .poll(() => logLines().find(({ requestId }) => requestId === 'from-the-proxy'))
    .toMatchObject({ endpoint: 'GET /audit', status: 200, actor: 'admin@example.com', address: '192.0.2.7' });
  expect(server.output()).not.toContain('private-words');
});

test('the OpenAPI document is valid, and has every endpoint', async () => {
  const { body } = await server.api()('GET', '/openapi.json');
  expect(await new Validator().validate(structuredClone(body))).toEqual({ valid: true });
  const described = Object.values(body.paths).flatMap((methods) => Object.values(methods));
  expect(described.map(({ operationId }) => operationId).sort()).toEqual(Object.keys(endpoints).sort());
  const submit = body.paths['/operations/{id}/submit'].post;
  expect(submit.parameters[0]).toMatchObject({ name: 'id', in: 'path', required: true });
  expect(submit.requestBody.content['application/json'].schema.required).toEqual(['reason']);
});

test("connection strings' passwords are in no answer, log, report or table of the store", async () => {
  await expect
    .poll(async () => JSON.stringify((await admin('GET', '/sources/down')).body))
    .toContain('ECONNREFUSED');
  const reads = Object.values(endpoints).filter(
    ({ method, path }) => method === 'GET' && !path.includes('{id}'),
  );
  const routes = reads.flatMap(({ path }) =>
    ['orders', 'down', 'absent'].map((name) => path.replace('{name}', name)),
  );
  const answers = await Promise.all([...new Set(routes)].map((route) => admin('GET', route)));
  const reports = await Promise.all(
    ['status', 'doctor'].map((command) => runCommand([command, ...config.args])),
  );
  const [{ dump }] = await storeDatabase.sql`select schema_to_xml('public', true, false, '')::text as dump`;
  const everything = JSON.stringify([answers, reports, dump, server.output()]);
  expect(everything).toContain('_absent');
  expect(everything).not.toContain(secretWord);
});

test('while the store is away the console is alive but not ready, and then recovers', async () => {
  const statusOf = async (path) => (await fetch(server.url + path)).status;
  const { sql } = await createDatabase();
  expect([await statusOf('/healthz'), await statusOf('/readyz')]).toEqual([200, 200]);
  await sql.unsafe(`alter database ${storeDatabase.name} allow_connections false`);
  await expect
    .poll(() =>
      sql`select pg_terminate_backend(pid) from pg_stat_activity where datname = ${storeDatabase.name}`.execute(),
    )
    .toHaveLength(0);
  expect([await statusOf('/healthz'), await statusOf('/readyz')]).toEqual([200, 503]);
  await sql.unsafe(`alter database ${storeDatabase.name} allow_connections true`);
  await expect.poll(() => statusOf('/readyz')).toBe(200);
  expect((await admin('GET', '/audit')).status).toBe(200);
});
