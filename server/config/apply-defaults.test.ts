import path from 'node:path';
import Ajv from 'ajv';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { day } from '@/contract/duration';
import { configJsonSchema } from '@/server/reference/config-schema';
import { saveFiles } from '@/test/support/config-files';
import { loadConfig, parseConfig } from './load-config';

const url = 'postgres://app@db.example.com/shop';
const mapping = {
  table: 'outbox',
  columns: { createdAt: 'occurred_at', error: 'last_error' },
  states: { dead: "status = 'dead'", sent: "status = 'sent'" },
  replay: { set: ["status = 'pending'"] },
};
const settingsOf = (source, defaults?) =>
  parseConfig(stringify({ defaults, sources: { a: source } }), 'test.yaml').sources.a;

test.each([
  [
    'maps merge, lists and actions are replaced, and warnings add up',
    { ...mapping, writable: true, allow: ['edit'], pace: { canary: 5 }, warnings: { purge: ['All.'] } },
    {
      columns: { error: 'why' },
      replay: { call: 'retry(id)' },
      allow: ['erase'],
      pace: { canaryAbove: 9 },
      warnings: { purge: ['Own.'] },
    },
    {
      ...mapping,
      writable: true,
      columns: { createdAt: 'occurred_at', error: 'why' },
      replay: { call: 'retry(id)' },
      allow: ['erase'],
      pace: { canary: 5, canaryAbove: 9 },
      warnings: { purge: ['All.', 'Own.'] },
    },
  ],
  [
    'null removes a default',
    { ...mapping, writable: true, retention: { keep: '7d' } },
    { retention: null, columns: { error: null } },
    { ...mapping, writable: true, columns: { createdAt: 'occurred_at' } },
  ],
  [
    'null stays where it is a value',
    { ...mapping, writable: true, retention: { keep: '7d', cron: '0 1 * * *' }, pace: { rowsPerSecond: 9 } },
    { retention: { cron: null }, pace: { rowsPerSecond: null } },
    { ...mapping, writable: true, retention: { keep: '7d', cron: null }, pace: { rowsPerSecond: null } },
  ],
  [
    '`defaults: false` takes none',
    { ...mapping, writable: true },
    { defaults: false, table: 'mine' },
    { table: 'mine' },
  ],
  [
    'a read-only source takes nothing that needs writing',
    {
      ...mapping,
      writable: true,
      retention: { keep: '7d' },
      autoReplay: [{ q: 'error:x' }],
      allow: ['edit'],
    },
    { writable: 'no' },
    mapping,
  ],
  [
    "a source's own preset keeps the default mapping out",
    { ...mapping, pace: { canary: 5 } },
    { preset: 'pg-boss' },
    { preset: 'pg-boss', pace: { canary: 5 } },
  ],
  [
    'defaults lie over the preset that they name',
    { preset: 'pg-boss', with: { schema: 'jobs' }, columns: { type: 'kind' } },
    { with: { queue: 'emails' } },
    { preset: 'pg-boss', with: { schema: 'jobs', queue: 'emails' }, columns: { type: 'kind' } },
  ],
  [
    '`preset: null` leaves the default preset and its mapping',
    { preset: 'pg-boss', with: { schema: 'jobs' }, columns: { type: 'kind' }, pace: { canary: 5 } },
    { preset: null, ...mapping },
    { ...mapping, pace: { canary: 5 } },
  ],
])('%s', (_, defaults, own, whole) => {
  expect(settingsOf({ url, ...own }, defaults)).toEqual(settingsOf({ url, ...whole }));
});

test("a default does not lower the least age that a source's own preset sets", () => {
  const source = { url, preset: 'nservicebus', table: 'sales_outboxdata', with: { purge: true } };
  expect(settingsOf(source, { purge: { minAge: '1h', dropPartitions: true } }).purge).toEqual({
    minAge: 7 * day,
    dropPartitions: true,
  });
});

describe('an error is reported where the value is written', () => {
  const files = {
    'main.yaml': `include: [team.yaml]
defaults:
  url: ${url}
  table: outbox
  writable: true
  retention:
    keep: 7d
`,
    'team.yaml': `sources:
  a:
    retention: &nightly
      cron: 0 1 * * *
  b:
    retention: *nightly
  c:
`,
  };
  test.each([
    [
      '7d',
      '7',
      'main.yaml:7: defaults.retention.keep: expected a duration with its unit',
      '(for a and 2 other sources)',
    ],
    [
      'writable',
      'writeable',
      'main.yaml:5: defaults.writeable: is not a known setting; did you mean writable?',
      '',
    ],
    ['table: outbox', 'preset: pgboss', 'main.yaml:4: defaults.preset: is not a known preset', ''],
    ['table: outbox', 'renamedFrom: old', 'main.yaml:4: defaults.renamedFrom: cannot be a default', ''],
    [
      '  c:\n',
      '  c:\n    retention: { keep: 7 }',
      'team.yaml:8: sources.c.retention.keep: expected a duration',
      '',
    ],
    [
      '  c:\n',
      '  c:\n    purge: { minAge: 9d }',
      'main.yaml:6: defaults.retention: must keep every row',
      '(for c)',
    ],
    ['  c:\n', '  c:\n    defaults: false\n    table: t', 'team.yaml:7: sources.c.url: is missing', ''],
    ['  c:\n', '  c:\n    defaults: none', 'team.yaml:8: sources.c.defaults: expected true or false', ''],
  ])('%j written as %j', (right, wrong, start, end) => {
    const changed = Object.entries(files).map(([name, text]) => [name, text.replace(right, wrong)]);
    const folder = saveFiles(Object.fromEntries(changed));
    let lines;
    try {
      loadConfig(path.join(folder, 'main.yaml'));
    } catch (error) {
      lines = error.message.replaceAll(`${folder}/`, '').split('\n');
    }
    expect(lines).toEqual([expect.stringContaining(start)]);
    expect(lines[0]).toContain(end);
  });
});

test("the editors' partial schema takes a source that leans on defaults, and still marks a misspelt key", () => {
  const isValid = new Ajv({ strict: false, code: { optimize: false } }).compile(
    configJsonSchema({ partial: true }),
  );
  expect(isValid({ include: ['conf.d/*.yaml'], defaults: { retention: { cron: '0 1 * * *' } } })).toBe(true);
  expect(isValid({ sources: { a: { retention: null }, b: { defaults: false } } })).toBe(true);
  expect(isValid({ defaults: { retention: { kepe: '7d' } } })).toBe(false);
});
