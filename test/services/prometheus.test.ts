import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { findProgram } from '@/scripts/setup/programs';
import { scratchFolder, startCommand, tokenFor, writeConfig } from '@/test/support/console-process';
import { quickSampling } from '@/test/support/health';
import { createOrders, dead } from '@/test/support/orders';

const rulesFile = path.resolve('deploy/prometheus-rules.yaml');
const dashboard = JSON.parse(readFileSync('deploy/grafana-dashboard.json', 'utf8'));

function promtool(args, input) {
  const { status, stdout, stderr } = spawnSync(findProgram(['promtool']), args, {
    input,
    encoding: 'utf8',
  });
  expect(status, stdout + stderr).toBe(0);
}

function scratchFile(content) {
  const file = path.join(scratchFolder(), 'file.yaml');
  writeFileSync(file, stringify(content));
  return file;
}

test('/metrics takes a token, passes promtool, and has what the rules and the dashboard ask for', async () => {
  const orders = await createOrders(quickSampling);
  await orders.add(2, dead);
  const { args } = await writeConfig({ orders: orders.source, gone: { ...orders.source, table: 'gone' } });
  const headers = { authorization: `Bearer ${await tokenFor(args, 'viewer')}` };
  const server = await startCommand(['serve', ...args]);
  onTestFinished(() => server.stop());
  let text;
  async function scrape() {
    await orders.add(1, { status: "'sent'", published_at: 'now()' });
    return (text = await (await fetch(`${server.url}/metrics`, { headers })).text());
  }
  const asked = new Set(
    [rulesFile, 'deploy/grafana-dashboard.json'].flatMap((file) =>
      readFileSync(file, 'utf8').match(/outbox_\w+/g),
    ),
  );

  expect((await fetch(`${server.url}/metrics`)).status).toBe(401);
  await expect
    .poll(async () => (await scrape(), [...asked].filter((name) => !text.includes(`\n${name}{`))))
    .toEqual(['outbox_slot_lag_bytes']);
  promtool(['check', 'metrics'], text);
});

test("the rules and the dashboard's queries parse, and the rules fire once for two replicas", () => {
  const queries = dashboard.panels.map(({ id, targets }) => ({
    record: `panel_${id}`,
    expr: targets[0].expr,
  }));
  promtool(['check', 'rules', rulesFile, scratchFile({ groups: [{ name: 'dashboard', rules: queries }] })]);

  const input_series = ['a', 'b'].flatMap((instance) => [
    { series: `outbox_dead_messages{source="orders",instance="${instance}"}`, values: '0 0 7 7 7' },
    { series: `outbox_source_up{source="orders",instance="${instance}"}`, values: '1 1 1 1 1' },
    {
      series: `outbox_finding{source="orders",code="undelivered",severity="warning",instance="${instance}"}`,
      values: '1x12',
    },
  ]);
  input_series.push(
    { series: 'outbox_store_problem{cause="full",instance="a"}', values: '0 0 1 1 1' },
    { series: 'outbox_store_problem{cause="full",instance="b"}', values: '0 0 0 0 0' },
  );
  const storeIsFull = {
    exp_labels: { cause: 'full', severity: 'critical' },
    exp_annotations: {
      summary:
        'Outbox Console cannot write to its store (full), so its readings and alerts may have stopped.',
    },
  };
  const firing = {
    exp_labels: { source: 'orders', severity: 'warning' },
    exp_annotations: { summary: 'orders has 7 dead messages.' },
  };
  const undelivered = {
    exp_labels: { source: 'orders', code: 'undelivered', severity: 'warning' },
    exp_annotations: { summary: 'orders has undelivered messages, with the finding undelivered.' },
  };
  const alert_rule_test = [
    { eval_time: '9m', alertname: 'OutboxUndelivered', exp_alerts: [] },
    { eval_time: '11m', alertname: 'OutboxUndelivered', exp_alerts: [undelivered] },
    { eval_time: '2m', alertname: 'OutboxDeadMessages', exp_alerts: [] },
    { eval_time: '4m', alertname: 'OutboxDeadMessages', exp_alerts: [firing] },
    { eval_time: '4m', alertname: 'OutboxStoreUnwritable', exp_alerts: [storeIsFull] },
    { eval_time: '4m', alertname: 'OutboxUnreadable', exp_alerts: [] },
  ];
  promtool([
    'test',
    'rules',
    scratchFile({ rule_files: [rulesFile], tests: [{ interval: '1m', input_series, alert_rule_test }] }),
  ]);
});
