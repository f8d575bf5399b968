import { expect, test } from 'vitest';
import { day, hour, minute } from '@/contract/duration';
import { evaluateAlerts } from '@/core/alerts/evaluate-alerts';
import { listAlerts } from '@/core/alerts/list-alerts';
import { recordHistory } from '@/core/health/history';
import { approveOperation } from '@/core/operations/decisions/approve-operation';
import { submitOperation } from '@/core/operations/decisions/submit-operation';
import { createContexts } from '@/test/support/context';
import { watchSource } from '@/test/support/health';
import { attachOrders, awaitOperation, dryRun, textOf } from '@/test/support/operations';
import { createOrders, dead } from '@/test/support/orders';
import { downloadPostMortem } from './download-post-mortem';
import { recordFindings } from './finding-periods';
import { getPostMortem } from './get-post-mortem';

const ago = (milliseconds) => new Date(Date.now() - milliseconds).toISOString();
const range = { sources: 'orders', from: ago(2 * hour) };

test('a finding and its alert are still told of after they are over, with the time that it took to detect them', async () => {
  const orders = await createOrders();
  await orders.add(3, { occurred_at: "now() - interval '10 minutes'" });
  const watched = await watchSource(
    orders.source,
    {},
    { alerts: { rules: { stalled: { findings: ['relay-stopped'], for: '0s' } } } },
  );
  const { system, viewer } = watched;
  const read = () => getPostMortem(viewer, range);
  await watched.raising('relay-stopped');
  await recordFindings(system);
  await recordFindings(system);
  expect((await read()).sources[0].times.detect.note).toContain('No alert fired');

  const evaluated = async () => (await evaluateAlerts(system), listAlerts(viewer, {}));
  await expect.poll(async () => (await evaluated()).items.map(({ status }) => status)).toContain('firing');
  expect((await read()).alerts[0]).toMatchObject({ source: 'orders', resolvedAt: null });
  await orders.sql`update outbox set status = 'sent', published_at = now()`;
  await expect.poll(async () => (await evaluated()).items).toEqual([]);
  await watched.stop();
  expect((await read()).sources[0].times.drain.note).toContain('From 3 rows waiting or dead down to 0');
  expect((await listAlerts(viewer, {})).resolved[0]).toMatchObject({
    source: 'orders',
    resolution: expect.any(String),
  });

  watched.advance(hour);
  await recordFindings(system);
  const { findings, alerts, sources } = await read();
  expect(findings.filter(({ code }) => code === 'relay-stopped')).toMatchObject([
    { severity: 'critical', isOpen: false },
  ]);
  expect(alerts[0].resolvedAt > alerts[0].firedAt).toBe(true);
  expect(sources[0].times.detect).toMatchObject({
    value: expect.toSatisfy((seconds) => seconds >= 600 && seconds < 900),
    quality: 'estimate',
  });
  expect(await getPostMortem(viewer, { ...range, to: ago(hour) })).toMatchObject({
    findings: [],
    alerts: [],
  });
});

test("each operation is there with its filter, people and result, and users' text stays text in the Markdown", async () => {
  const contexts = await attachOrders();
  const { orders, operator, approver, viewer } = contexts;
  await orders.add(3, { ...dead, last_error: "'<b>refused</b> | now'" });
  await orders.add(2, { ...dead, last_error: "'poison'" });
  await dryRun(contexts, {});
  const { id } = await dryRun(contexts, { select: { q: 'error:refused' } });
  await submitOperation(operator, { id, reason: '[click](https://example.com)\n# Heading', canary: 0 });
  contexts.advance(7 * minute);
  expect((await getPostMortem(viewer, range)).sources[0].times.approve).toMatchObject({ quality: 'atLeast' });
  await approveOperation(approver, { id });
  await awaitOperation(contexts, { id }, 'completed');
  await orders.sql`update outbox set status = 'sent' where status = 'pending'`;
  await awaitOperation(contexts, { id }, ({ result }) => result === 'succeeded');

  const { operations, sources } = await getPostMortem(viewer, range);
  expect(operations).toMatchObject([{ id, result: 'succeeded' }]);
  expect(sources[0].times.approve).toMatchObject({
    value: expect.toSatisfy((seconds) => seconds >= 420 && seconds < 480),
    quality: 'exact',
  });
  expect(sources[0].causes).toEqual([
    { template: '<b>refused</b> | now', selected: 3, deadNow: 0 },
    { template: 'poison', selected: 0, deadNow: 2 },
  ]);
  const markdown = await textOf(await downloadPostMortem(viewer, range));
  for (const line of [
    '| \\<b\\>refused\\</b\\> \\| now | 3 | 0 |',
    '- **Filter:** error\\:refused',
    'by operator\\@example.com: \\[click\\](https\\://example.com) \\# Heading',
    'approved by approver\\@example.com',
    '- **Result:** Succeeded: 3 applied, 3 delivered',
  ])
    expect(markdown).toContain(line);
});

test.each([
  ['drains', [5, 5, 400, 1000, 600, 40, 5], 1000, { value: 120 }],
  ['turns into dead rows', [0, 1000, [0, 1000], [0, 1000], 0], 1000, { value: 180 }],
  ['has not drained', [0, 1000, 900], 1000, { value: null, note: expect.stringContaining('900 rows were') }],
  [
    'is no longer read',
    [0, 1000, null, null],
    1000,
    { value: null, note: expect.stringContaining('No reading in this range shows it') },
  ],
  ['never rises', [0, 0], 0, { value: null, note: 'No rows piled up in this range.' }],
])('the peak and the time to drain of a backlog that %s', async (_, readings, peak, drain) => {
  const { system, viewer } = await attachOrders();
  const start = Math.floor((Date.now() - hour) / minute) * minute;
  const points = readings.flatMap((reading, index) => {
    const [backlog, deadRows = 0] = [reading].flat();
    return reading === null ? [] : [{ at: new Date(start + index * minute), backlog, dead: deadRows }];
  });
  await recordHistory(system, 'orders', points);
  const [{ peaks, times }] = (await getPostMortem(viewer, range)).sources;
  expect(peaks.backlog).toMatchObject({
    value: peak,
    at: new Date(start + readings.indexOf(peak) * minute).toISOString(),
  });
  expect(times.drain).toMatchObject(drain);
});

test('a source that is down has its post-mortem, which says what it lacks', async () => {
  const orders = await createOrders();
  const { viewer } = await createContexts({ orders: { ...orders.source, table: 'gone' } });
  expect(await getPostMortem(viewer, range)).toMatchObject({
    gaps: [expect.stringContaining('The dead rows of orders cannot be read now')],
    sources: [{ peaks: { backlog: { quality: 'unknown' } } }],
  });
});

test('a range or a source that cannot be had is refused by name', async () => {
  const { viewer } = await attachOrders();
  const limited = { ...viewer, actor: { ...viewer.actor, sources: [] } };
  await expect(getPostMortem(limited, range)).rejects.toThrow('There is no source named orders');
  await expect(getPostMortem(viewer, { ...range, from: ago(31 * day) })).rejects.toThrow('at most 30 days');
  await expect(getPostMortem(viewer, { ...range, from: ago(-hour) })).rejects.toThrow('must be in the past');
  await expect(getPostMortem(viewer, { ...range, to: ago(3 * hour) })).rejects.toThrow('must be before');
});
