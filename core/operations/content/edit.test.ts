import { describe, expect, test } from 'vitest';
import { listAudit } from '@/core/audit/list-audit';
import { listCapabilities } from '@/core/operations/list-capabilities';
import { startOperation } from '@/core/operations/start-operation';
import { getTimeline } from '@/core/triage/get-timeline';
import { createContexts } from '@/test/support/context';
import {
  approve,
  attachOrders,
  awaitOperation,
  dryRun,
  runOperation,
  skipsOf,
} from '@/test/support/operations';
import { dead, ordersMapping, sentDaysAgo } from '@/test/support/orders';

const allow = ['edit', 'correct'];
const literal = (text) => `'${text.replaceAll("'", "''")}'`;
const toEuros = [{ op: 'replace', path: '/currency', value: 'EUR' }];
const rowsOf = ({ orders }) =>
  orders.sql`select id, message_id, status, payload::text, headers::text from outbox order by id`;
const start = ({ operator }, request) =>
  startOperation(operator, { source: 'orders', kind: 'edit', ...request });

test('a patch edits and replays the dead rows that it fits, lists the others, and can be recalled', async () => {
  const contexts = await attachOrders({ allow, approval: { waiveUpTo: 100 } });
  const stored = '{ "id":9007199254740993,  "total": 1.10, "currency": "HRK", "password": "hunter2" }';
  await contexts.orders.add(2, { ...dead, payload: literal(stored) });
  await contexts.orders.add(1, { ...dead, payload: `'{"total": 1}'` });
  await contexts.orders.add(1, {
    ...dead,
    payload: `json_build_object('currency', 'HRK', 'note', repeat('x', 300000))`,
  });
  await contexts.orders.add(1, { ...dead, payload: `'{"currency": "EUR"}'` });
  const before = await rowsOf(contexts);

  const headers = [{ op: 'add', path: '/edited', value: true }];
  const previewed = await dryRun(contexts, { kind: 'edit', change: { patch: toEuros } });
  expect(previewed).toMatchObject({
    counts: { selected: 2 },
    approvalsNeeded: 1,
    change: { patch: [{ value: '"EUR"' }] },
  });
  expect(previewed.preview.misfits).toEqual([
    { id: '3', reason: 'It has no /currency' },
    { id: '4', reason: expect.stringContaining('larger than 256 KiB') },
    { id: '5', reason: 'The change would leave it as it is' },
  ]);
  expect(previewed.preview.samples[0].diffs[0].parts.filter(({ type }) => type !== 'same')).toEqual([
    { type: 'removed', text: 'HRK' },
    { type: 'added', text: 'EUR' },
  ]);
  expect(JSON.stringify(previewed)).not.toContain('hunter2');

  const edit = await runOperation(contexts, {
    kind: 'edit',
    select: { ids: ['1', '2'] },
    change: { patch: toEuros, headers },
  });
  expect(edit).toMatchObject({ status: 'completed', result: 'waiting', counts: { applied: 2 } });
  const edited = { status: 'pending', payload: stored.replace('HRK', 'EUR'), headers: '{"edited": true}' };
  expect(await rowsOf(contexts)).toEqual(
    before.map((row, index) => (index < 2 ? { ...row, ...edited } : row)),
  );

  await runOperation(contexts, { kind: 'recall', select: { operation: edit.id } });
  expect(await rowsOf(contexts)).toEqual(before);
});

test('a row that the relay keeps retrying is mended in place, as a reveal, and only with JSON', async () => {
  const contexts = await attachOrders({ allow });
  const { orders, admin } = contexts;
  await orders.sql`alter table outbox alter payload type text`;
  await orders.add(1, { payload: `'{"invoice":5001,"amount":12,50}'`, attempt_count: 9 });
  await orders.add(3, { ...sentDaysAgo(1), payload: `'{"invoice":1}'` });
  const request = (payload) => ({ kind: 'edit', select: { ids: ['1'] }, change: { payload } });

  await expect(start(contexts, request('{"invoice":5001,\n"amount":12;50}'))).rejects.toThrow(
    'goes wrong at line 2, column 12',
  );
  const previewed = await dryRun(contexts, request('{"invoice":5001,"amount":12.50}'));
  await orders.sql`update outbox set attempt_count = 10 where id = 1`;
  await awaitOperation(contexts, await approve(contexts, previewed), 'completed');

  expect(await orders.sql`select payload, attempt_count from outbox where id = 1`).toEqual([
    { payload: '{"invoice":5001,"amount":12.50}', attempt_count: 10 },
  ]);
  const { items } = await listAudit(admin, {});
  expect(items.filter(({ action }) => action === 'message.revealed')).toMatchObject([
    { operation: previewed.id, detail: { message: '1' } },
  ]);
  expect(JSON.stringify(items)).not.toContain('5001');

  await orders.sql`update outbox set payload = 'plain words' where id > 1`;
  expect(await dryRun(contexts, request('other words'))).toMatchObject({ counts: { selected: 1 } });
});

test('a row whose payload has changed since the dry run is skipped', async () => {
  const contexts = await attachOrders({ allow });
  await contexts.orders.add(3, { payload: `'{"currency":"HRK"}'`, headers: `'{"v":1}'` });
  const change = { patch: toEuros, headers: [{ op: 'remove', path: '/v' }] };
  const previewed = await dryRun(contexts, { kind: 'edit', select: { state: 'pending' }, change });
  await contexts.orders.sql`update outbox set payload = '{"currency":"USD"}' where id = 1`;
  await contexts.orders.sql`update outbox set headers = '{}' where id = 2`;
  const done = await awaitOperation(contexts, await approve(contexts, previewed), 'completed');

  expect(await skipsOf(contexts, done)).toEqual({ 'Changed since the dry run': ['1', '2'] });
  expect((await rowsOf(contexts)).map(({ payload }) => JSON.parse(payload).currency)).toEqual([
    'USD',
    'HRK',
    'EUR',
  ]);
});

test('a dead letter in a table of its own is edited on its way back', async () => {
  const states = { ...ordersMapping.states, dead: { table: 'dead_letters', columns: { payload: 'body' } } };
  const replay = { move: { values: ['payload = body'] } };
  const contexts = await attachOrders({ allow, states, replay, discard: undefined });
  await contexts.orders.sql.unsafe(
    `create table dead_letters (id bigint primary key, body json); insert into dead_letters values (7, '{"currency" :"HRK"}')`,
  );
  const edit = await runOperation(contexts, { kind: 'edit', change: { patch: toEuros } });
  expect(await rowsOf(contexts)).toMatchObject([
    { id: '7', status: 'pending', payload: '{"currency" :"EUR"}' },
  ]);

  await runOperation(contexts, { kind: 'recall', select: { operation: edit.id } });
  expect(await contexts.orders.sql`select body::text from dead_letters`).toEqual([
    { body: '{"currency" :"HRK"}' },
  ]);
});

test('a correction is a new message that names the original, is linked to it, and can be recalled', async () => {
  const contexts = await attachOrders({ allow });
  const { orders, viewer } = contexts;
  await orders.add(1, {
    ...sentDaysAgo(3),
    aggregate_id: "'o1'",
    payload: `'{"currency":"HRK", "total":1.10}'`,
    attempt_count: 2,
  });
  const url = await orders.roleUrl('select, insert on outbox');
  const [original] = await orders.sql`select *, xmin::text from outbox`;

  const correction = await runOperation(contexts, {
    kind: 'correct',
    select: { ids: ['1'] },
    change: { patch: toEuros },
  });
  const [kept, added] = await orders.sql`select *, xmin::text from outbox order by id`;
  expect(kept).toEqual(original);
  expect(added).toMatchObject({
    id: '2',
    status: 'pending',
    attempt_count: 0,
    published_at: null,
    aggregate_id: 'o1',
    headers: { corrects: original.message_id },
  });
  expect(added.message_id).not.toBe(original.message_id);
  expect(added.occurred_at > original.occurred_at).toBe(true);
  expect((await rowsOf(contexts))[1].payload).toBe('{"currency":"EUR", "total":1.10}');
  const links = async () =>
    (await getTimeline(viewer, { name: 'orders', id: '1' })).items.map(({ corrects, correctedBy }) => [
      corrects,
      correctedBy,
    ]);
  expect(await links()).toEqual([
    [null, ['2']],
    ['1', []],
  ]);

  await runOperation(contexts, { kind: 'recall', select: { operation: correction.id } });
  expect(await orders.sql`select *, xmin::text from outbox`).toEqual([original]);
  expect(await links()).toEqual([[null, []]]);

  const limited = await createContexts({ orders: { ...orders.source, url } });
  const again = await runOperation(limited, {
    kind: 'correct',
    select: { ids: ['1'] },
    change: { patch: toEuros },
  });
  await orders.sql`update outbox set status = 'sent' where id > 1`;
  await awaitOperation(limited, again, ({ result }) => result === 'succeeded');
});

describe('masked values', () => {
  const payload = `'{"password": "hunter2", "secret": {"pin": 1}, "note": "to ada@example.com", "pair": {"key": "authorization", "value": "x"}, "n": 1}'`;

  test('cannot be shown, tested or probed by a patch', async () => {
    const contexts = await attachOrders({ allow });
    await contexts.orders.add(1, { ...dead, payload });
    const outcomeOf = async (step) => {
      const operation = await dryRun(contexts, { kind: 'edit', change: { patch: [step] } });
      expect(JSON.stringify(operation)).not.toMatch(/hunter|ada@/);
      return (
        operation.preview.misfits[0]?.reason ?? operation.preview.warnings.map(({ code }) => code).join()
      );
    };
    const shows = 'The patch would move a masked value to where it shows';
    expect(await outcomeOf({ op: 'copy', from: '/password', path: '/shown' })).toBe(shows);
    expect(await outcomeOf({ op: 'move', from: '/secret', path: '/n' })).toBe(shows);
    expect(await outcomeOf({ op: 'replace', path: '/pair/key', value: 'harmless' })).toBe(shows);
    expect(await outcomeOf({ op: 'move', from: '/note', path: '/memo' })).toBe('');
    for (const guess of ['hunter2', 'hunter3']) {
      expect(await outcomeOf({ op: 'test', path: '/password', value: guess })).toBe(
        '/password is masked, so it cannot be tested',
      );
      expect(await outcomeOf({ op: 'replace', path: '/password', value: guess })).toBe('masked-change');
    }
    for (const path of ['/secret/pin', '/secret/puk'])
      expect(await outcomeOf({ op: 'remove', path })).toBe(`${path} is inside a masked value`);
  });

  test('are never written back as a mask, and a whole payload takes the role that may reveal', async () => {
    const contexts = await attachOrders({ allow, masking: { reveal: 'admin' } });
    await contexts.orders.add(1, { ...dead, payload });
    const whole = { select: { ids: ['1'] }, change: { payload: '{"password": "[masked]"}' } };
    await expect(start(contexts, whole)).rejects.toMatchObject({ code: 'forbidden' });
    await expect(start({ operator: contexts.admin }, whole)).rejects.toThrow(
      'has [masked] in place of a value',
    );
    await expect(
      start(contexts, { change: { patch: [{ op: 'add', path: '/a', value: '[masked]' }] } }),
    ).rejects.toThrow('in place of a value');
  });
});

test.each([
  ['it is not allowed', { allow: [] }, {}, '`allow` does not list `edit`'],
  ['the row is in flight', {}, { select: { ids: ['2'] } }, 'A row in flight cannot be changed'],
  ['the row was sent', {}, { select: { state: 'sent' } }, 'Correct it instead'],
  ['the payload is binary', { columns: { payload: 'blob' } }, {}, 'is binary'],
  ['the payload is an expression', { columns: { payload: "payload -> 'a'" } }, {}, 'not a plain column'],
  [
    'the payload is too large',
    {},
    { select: { ids: ['3'] }, change: { payload: '{}' } },
    'larger than 256 KiB',
  ],
  [
    'the relay reads the WAL',
    { relay: { reads: 'wal' } },
    { select: { state: 'pending' } },
    'would never see',
  ],
  ["the relay's cursor has passed", { relay: { reads: 'cursor' } }, {}, 'would never see'],
  ['one payload is for many rows', {}, { change: { payload: '{}' } }, 'is for one row'],
  ['it has no change', {}, { change: undefined }, 'expected `payload`, `patch` or `headers`'],
  ['it is a replay', {}, { kind: 'replay' }, 'only an edit or a correction'],
])('an edit is refused where %s', async (_, settings, request, reason) => {
  const contexts = await attachOrders({ allow, ...settings });
  await contexts.orders.sql.unsafe(`alter table outbox add blob bytea; insert into outbox (status, payload)
    values ('dead', '{}'), ('processing', '{}'), ('dead', to_json(repeat('x', 300000)))`);
  await expect(start(contexts, { change: { patch: toEuros }, ...request })).rejects.toThrow(reason);
});

test('a source that does not allow it says what to add', async () => {
  const { viewer } = await attachOrders({ allow: ['correct'] });
  const { items } = await listCapabilities(viewer, { name: 'orders' });
  expect(items.find(({ kind }) => kind === 'edit').yaml).toBe('allow: [correct, edit]');
  expect(items.find(({ kind }) => kind === 'correct').unavailable).toBeNull();
});
