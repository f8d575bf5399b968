import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { uncomment } from './support/attach';
import { runCommand, scratchFolder, startCommand, tokenFor, writeConfig } from './support/console-process';
import { createDatabase, fixture } from './support/database';
import { createOrders } from './support/orders';

async function serve(args, options) {
  const server = await startCommand(['serve', ...args], options);
  onTestFinished(() => server.stop());
  return server;
}

test('one person gets from a hand-made table to a completed replay without writing SQL', async () => {
  const database = await createDatabase(fixture('hand-made.sql'));
  const url = (await database.roleUrl('usage on schema ledger', 'select on ledger.outbox')).replace(
    '@',
    ':s3cret@',
  );
  const folder = scratchFolder();
  const env = { OUTBOX_PASSWORD: 's3cret' };

  const printed = await runCommand(['init', url]);
  expect(printed.stdout + printed.stderr).not.toContain('s3cret');
  expect(printed.stderr).toContain('shop.outbox is left out');
  const file = path.join(folder, 'outbox-console.yaml');
  writeFileSync(file, `store: ${(await createDatabase()).url}\n${uncomment(printed.stdout)}`);
  const args = ['--config', file, '--data-dir', folder];
  const server = await serve(args, { env });
  await runCommand(['user', 'add', 'me@example.com', '--role', 'operator', ...args], { env });
  const api = server.api(
    (await runCommand(['token', 'create', 'me@example.com', ...args], { env })).stdout.trim(),
  );

  const replayOfDead = async () =>
    (await api('GET', '/sources/ledger-outbox/capabilities')).body.items.find(
      ({ kind, state }) => kind === 'replay' && state === 'dead',
    );
  const { grant } = await replayOfDead();
  expect(grant).toMatch(/^GRANT UPDATE \(status, /);
  expect((await api('GET', '/sources/ledger-outbox/doctor')).body.checks).toContainEqual(
    expect.objectContaining({ severity: 'error', sql: grant }),
  );
  await database.sql.unsafe(grant);
  expect((await replayOfDead()).unavailable).toBeNull();

  const { id } = (
    await api('POST', '/operations', { source: 'ledger-outbox', kind: 'replay', select: { state: 'dead' } })
  ).body;
  const operation = async () => (await api('GET', `/operations/${id}`)).body;
  await expect.poll(operation).toMatchObject({ status: 'previewed' });
  await api('POST', `/operations/${id}/submit`, { reason: 'The schema is accepted now.' });
  await expect.poll(operation).toMatchObject({ status: 'completed', counts: { selected: 2, applied: 2 } });
  expect(await database.sql`select status from ledger.outbox where last_error is not null`).toEqual([
    { status: 'pending' },
    { status: 'pending' },
  ]);
});

test('serve with a URL attaches read-only, and shows what it assumed and what it cannot know', async () => {
  const { url } = await createDatabase(fixture('hand-made.sql'));
  const args = ['--data-dir', path.join(scratchFolder(), 'data')];
  const server = await serve([url.replace('@', ':s3cret@'), ...args]);
  const api = server.api(await tokenFor(args, 'admin'));

  const sources = async () =>
    Object.fromEntries((await api('GET', '/sources')).body.items.map((item) => [item.name, item]));
  const figures = async () =>
    Object.entries(await sources()).map(([name, { backlog, dead }]) => [name, [backlog.value, dead.value]]);
  await expect
    .poll(async () => Object.fromEntries(await figures()))
    .toEqual({
      outbox_events: [3, null],
      'ledger-outbox': [4, 2],
      'shop-outbox': [2, null],
      OutboxMessage: [2, 3],
      event_outbox: [4, 1],
      integration_outbox: [null, null],
    });
  expect(JSON.stringify((await api('GET', '/sources/OutboxMessage')).body)).toContain('taken to be UTC');
  expect(JSON.stringify((await api('GET', '/sources/integration_outbox')).body)).toContain('integer codes');
  expect((await api('GET', '/sources/OutboxMessage/capabilities')).body.items[0]).toMatchObject({
    unavailable: expect.stringContaining('read-only'),
    yaml: "writable: true\nreplay:\n  set:\n    - state = 'NEW'",
  });
  expect(server.output()).not.toContain('s3cret');
});

test('doctor needs no store, and exits 1 on an error', async () => {
  const { source } = await createOrders();
  const noStore = { store: `${source.url}_missing` };
  const sound = await runCommand(['doctor', ...(await writeConfig({ orders: source }, noStore)).args]);
  expect(sound).toMatchObject({ code: 0, stdout: expect.stringContaining('CREATE INDEX CONCURRENTLY') });

  const broken = { ...source, states: { dead: "state = 'dead'" } };
  const { code, stdout } = await runCommand([
    'doctor',
    '--json',
    ...(await writeConfig({ orders: source, broken }, noStore)).args,
  ]);
  expect(code).toBe(1);
  expect(JSON.parse(stdout).items.map(({ name, checks }) => [name, checks[0].severity])).toEqual([
    ['orders', 'warning'],
    ['broken', 'error'],
  ]);
});

test("init names the values that a relay's query needs, and takes them", async () => {
  const { url } = await createDatabase(
    'create table jobs (id int primary key, tries int not null, done boolean not null)',
  );
  const init = (...args) =>
    runCommand(['init', url, '--relay-query', 'select * from jobs where not done and tries < $1', ...args]);

  expect(await init()).toEqual({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('--param 1=VALUE'),
  });
  const { stdout, stderr } = await init('--param', '1=3');
  expect(stdout).toContain('dead: NOT (done) AND tries >= 3');
  expect(stderr).toBe('jobs: check 1 assumption in the config.\n');
});
