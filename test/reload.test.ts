import { renameSync, rmSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { browserAt, firstTokens, password } from '@/test/support/browser-session';
import { saveFiles } from '@/test/support/config-files';
import { runCommand, startCommand } from '@/test/support/console-process';
import { createStore } from '@/test/support/database';
import { createTenants } from '@/test/support/groups';
import { createOrders, dead } from '@/test/support/orders';
import { startReceiver } from '@/test/support/receiver';

/** The built console on a main file and conf.d/sources.yaml. Each replica has a folder of its own. */
async function startFleet(sources, { replicas = 1, flags = [] } = {}) {
  const store = await createStore();
  const main = {
    store: store.url,
    secret: 'a secret for tests only',
    takeoverAfter: '2s',
    include: ['conf.d/*.yaml'],
    defaults: { sampling: { interval: '500ms', budget: 1 } },
  };
  const filesOf = (next, settings?) => ({
    'main.yaml': stringify({ ...main, ...settings }),
    'conf.d/sources.yaml': stringify({ sources: next }),
  });
  const folders = Array.from({ length: replicas }, () => saveFiles(filesOf(sources)));
  const argsOf = (folder) => ['--config', path.join(folder, 'main.yaml')];
  const servers = await Promise.all(
    folders.map((folder) => startCommand(['serve', ...flags, ...argsOf(folder)])),
  );
  onTestFinished(() => Promise.all(servers.map((server) => server.stop())));
  const tokens = await firstTokens(servers[0], 'operator', 'approver');
  const [admin, operator, approver] = ['admin', 'operator', 'approver'].map((role) =>
    servers[0].api(tokens[role]),
  );
  const operation = async (id) => (await admin('GET', `/operations/${id}`)).body;

  async function request(source, submission?) {
    const { id } = (
      await operator('POST', '/operations', { source, kind: 'replay', select: { state: 'dead' } })
    ).body;
    await expect.poll(async () => (await operation(id)).status).toBe('previewed');
    await operator('POST', `/operations/${id}/submit`, {
      reason: 'A test',
      confirm: source,
      canary: 0,
      ...submission,
    });
    return id;
  }

  return {
    ...{ store, folders, servers, admin, operator, approver, operation, request },
    save: (next, settings?) => folders.forEach((folder) => saveFiles(filesOf(next, settings), folder)),
    reload: () => admin('POST', '/config/reload', {}),
    diff: (next, settings?, ...more) =>
      runCommand(['config', 'diff', ...argsOf(saveFiles(filesOf(next, settings))), ...more]),
    names: async (index = 0) =>
      (await servers[index].api(tokens.admin)('GET', '/sources')).body.items.map(({ name }) => name).sort(),
    audited: async (action) => (await admin('GET', `/audit?action=${action}`)).body.items,
    state: async () => (await admin('GET', '/config')).body.replicas,
  };
}

test('a request reaches every replica, and a bad config leaves the old one running and says so', async () => {
  const orders = await createOrders();
  const fleet = await startFleet({ orders: orders.source }, { replicas: 2 });
  const rotated = {
    ...orders.source,
    url: `${orders.url}${orders.url.includes('?') ? '&' : '?'}application_name=hunter2`,
  };
  fleet.save({ orders: rotated, billing: orders.source });
  const { body } = await fleet.reload();
  const changes = { added: ['billing'], removed: [], changed: [{ source: 'orders', settings: ['url'] }] };
  expect(body).toMatchObject({ reloaded: true, replicas: [0, 1].map(() => ({ lastReload: { changes } })) });
  expect([await fleet.names(0), await fleet.names(1)]).toEqual([0, 1].map(() => ['billing', 'orders']));
  expect(await fleet.audited('config.reloadRequested')).toMatchObject([{ actor: 'admin@example.com' }]);
  expect(await fleet.audited('config.reloaded')).toHaveLength(2);
  expect(await fleet.audited('config.changed')).toMatchObject([
    { source: 'orders', detail: { settings: ['url'] } },
  ]);

  saveFiles({ 'conf.d/team.yaml': 'sources:\n  jobs:\n    url: hunter2\n    table: t' }, fleet.folders[1]);
  const problem = 'conf.d/team.yaml:3: sources.jobs.url: expected';
  const refused = await fleet.reload();
  expect([refused.status, refused.body.error.message]).toEqual([409, expect.stringContaining(problem)]);
  expect(refused.body.error.message).toContain('refused by 1 of 2 replicas');
  expect(await fleet.names(1)).toEqual(['billing', 'orders']);
  expect(fleet.servers[1].output()).toContain(problem);
  expect(await fleet.audited('config.reloadRefused')).toMatchObject([
    { reason: expect.stringContaining(problem) },
  ]);
  const told = [await fleet.audited('config'), await fleet.state(), refused.body, fleet.servers[1].output()];
  expect(JSON.stringify(told)).not.toContain('hunter2');

  await fleet.servers[1].stop();
  fleet.save({ orders: rotated }, { secret: 'another secret for tests', takeoverAfter: '3s' });
  expect((await fleet.reload()).body.error.message).toMatch(
    /secret: a change takes a restart.*\ntakeoverAfter: /,
  );
  const tenants = await createTenants(['t_1']);
  fleet.save({ tenants: { ...tenants.source, members: { schemas: 'x_*' } } });
  expect((await fleet.reload()).body.error.message).toContain(
    'sources.tenants.members: No schema matches x_*',
  );
  expect(await fleet.names()).toEqual(['billing', 'orders']);
  fleet.save({ tenants: tenants.source });
  expect((await fleet.reload()).body.replicas).toMatchObject([{ lastReload: { problem: null } }]);
  expect(await fleet.names()).toEqual(['tenants']);
});

test('runs go on through SIGHUP, unless their mapping has changed', async () => {
  const names = ['same', 'tuned', 'old', 'remapped'];
  const databases = await Promise.all(names.map(() => createOrders()));
  const [same, tuned, old, remapped] = databases.map(({ source }) => source);
  const fleet = await startFleet({ same, tuned, old, remapped });
  const ids = [];
  for (const [index, name] of names.entries()) {
    await databases[index].add(160, dead);
    ids.push(await fleet.request(name, { rowsPerSecond: 20 }));
  }
  for (const id of ids) await fleet.approver('POST', `/operations/${id}/approve`, {});
  const all = () => Promise.all(ids.map(fleet.operation));
  await expect.poll(async () => (await all()).every(({ counts }) => counts.applied > 0)).toBe(true);

  fleet.save({
    same,
    tuned: { ...tuned, labels: { team: 'checkout' } },
    new: { ...old, renamedFrom: 'old' },
    remapped: { ...remapped, replay: { set: ["status = 'other'"] } },
  });
  fleet.servers[0].child.kill('SIGHUP');
  await expect.poll(fleet.names).toEqual(['new', 'remapped', 'same', 'tuned']);
  await expect.poll(all, { interval: 500, timeout: 50_000 }).toMatchObject([
    ...['same', 'tuned', 'new'].map((source) => ({
      source,
      status: 'completed',
      counts: { applied: 160 },
    })),
    { status: 'failed', statusReason: expect.stringContaining('mapping has changed') },
  ]);
  expect(Object.keys(await databases[3].statuses()).sort()).toEqual(['dead', 'pending']);
  expect(await fleet.audited('config.reloaded')).toMatchObject([
    { detail: { trigger: 'signal', changes: { renamed: [{ from: 'old', to: 'new' }] } } },
  ]);
}, 120_000);

test('with --watch-config, the loops and the sign-in follow the files', async () => {
  const [orders, first, second] = [await createOrders(), await startReceiver(), await startReceiver()];
  await orders.add(2, dead);
  const fleet = await startFleet({}, { flags: ['--watch-config'] });
  const [folder] = fleet.folders;
  const team = (receiver, severity) =>
    stringify({
      sources: { orders: { ...orders.source, checks: { none: { sql: 'select 1 as id where false' } } } },
      alerts: {
        receivers: { team: { slack: receiver.url } },
        rules: { [severity]: { dead: 1, for: '0s', severity } },
      },
    });

  saveFiles({ 'conf.d/team.yaml': team(first, 'warning') }, folder);
  await expect.poll(fleet.names).toEqual(['orders']);
  await expect.poll(() => first.requests.length).toBeGreaterThan(0);
  await expect.poll(() => fleet.store.sql`select from reconciliations`).toHaveLength(1);

  saveFiles({ 'conf.d/.team.swp': team(second, 'critical') }, folder);
  renameSync(path.join(folder, 'conf.d/.team.swp'), path.join(folder, 'conf.d/team.yaml'));
  await expect.poll(() => JSON.stringify(second.bodies())).toContain('Critical · orders');

  saveFiles({ 'conf.d/bad.yaml': 'sources: [' }, folder);
  await expect
    .poll(fleet.state)
    .toMatchObject([{ lastReload: { problem: expect.stringContaining('bad.yaml:1') } }]);
  for (const name of ['bad.yaml', 'team.yaml']) rmSync(path.join(folder, 'conf.d', name));
  await expect.poll(fleet.names).toEqual([]);

  fleet.save({}, { audit: { log: true }, trustedProxies: ['127.0.0.1'], signIn: { sessionLifetime: '1h' } });
  await expect.poll(fleet.servers[0].output).toContain('"msg":"Audit entry"');
  const browser = browserAt(fleet.servers[0].url, { 'x-forwarded-for': '192.0.2.7' });
  const signedIn = await browser('POST', '/session', { email: 'admin@example.com', password });
  expect(signedIn.headers.get('set-cookie')).toContain('Max-Age=3600');
  expect((await fleet.audited('session.started'))[0].detail.address).toBe('192.0.2.7');
});

test('config diff says what a change would void, and writes nothing', async () => {
  const orders = await createOrders({ retention: { keep: '7d' }, autoReplay: [{ q: 'error:nothing' }] });
  const [{ source }, tenants] = [orders, await createTenants(['t_1'])];
  await orders.add(3, dead);
  const fleet = await startFleet({ orders: source, tenants: tenants.source });
  const id = await fleet.request('orders');
  await tenants.add('t_1', 2, dead);
  const ofGroup = await fleet.request('tenants');
  const { policy } = (await fleet.admin('GET', '/retention')).body.items.find(
    (item) => item.source === 'orders',
  );
  const [rule] = (await fleet.admin('GET', '/sources/orders/auto-replay')).body.items;
  await fleet.approver('POST', '/sources/orders/retention/approve', { hash: policy.hash });
  await fleet.approver('POST', '/sources/orders/auto-replay/approve', { hash: rule.hash });
  await fleet.operator('POST', '/sources/orders/holds', { aggregate: 'a person', reason: 'A lawsuit' });
  await fleet.servers[0].stop();

  const written = () =>
    fleet.store
      .sql`select (select json_agg(s order by id) from sources s), (select json_agg(a) from audit_head a) as head`;
  const before = await written();
  const diff = async (sources, settings?) => {
    const { code, stdout } = await fleet.diff({ tenants: tenants.source, ...sources }, settings, '--json');
    return { code, ...JSON.parse(stdout) };
  };
  const nothing = { code: 0, operations: [], policies: [], autoReplays: [], holds: [] };
  expect(await diff({ orders: source })).toEqual({
    ...nothing,
    ...{ added: [], removed: [], renamed: [], changed: [], settings: [], needRestart: [] },
  });
  expect(
    await diff({ shop: { ...source, renamedFrom: 'orders' }, more: source }, { takeoverAfter: '9s' }),
  ).toMatchObject({
    ...nothing,
    added: ['more'],
    renamed: [{ from: 'orders', to: 'shop' }],
    needRestart: ['takeoverAfter'],
  });
  expect(await diff({ orders: { ...source, retention: { keep: '9d' } } })).toMatchObject({
    ...nothing,
    code: 2,
    policies: [{ source: 'orders', approvedBy: 'approver@example.com' }],
  });
  expect(await diff({ orders: source, tenants: { ...tenants.source, where: 'id > 1' } })).toMatchObject({
    ...nothing,
    code: 2,
    operations: [{ id: ofGroup, source: 'tenants' }],
  });
  const everything = { code: 2, operations: [{ id }], policies: [{}], autoReplays: [{}], holds: [{}] };
  expect(await diff({})).toMatchObject({ ...everything, removed: ['orders'] });
  const remapped = { orders: { ...source, columns: { ...source.columns, aggregate: 'hunter2' } } };
  expect(await diff(remapped)).toMatchObject({ ...everything, changed: [{ settings: ['columns'] }] });

  const { stdout } = await fleet.diff(remapped);
  expect(stdout).toContain(`orders, replay ${id} (awaitingApproval): The source's mapping has changed`);
  expect(stdout).not.toMatch(/hunter2|a person|postgres/);
  for (const [settings, complaint] of [
    [{ secret: 'another secret for tests' }, 'set up with another secret'],
    [{ store: orders.url }, 'no console has been started on it yet'],
  ])
    expect(await fleet.diff({}, settings)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(complaint),
    });
  expect(await written()).toEqual(before);
  expect(await orders.sql`select from pg_namespace where nspname = 'drizzle'`).toHaveLength(0);
});
