import { writeFileSync } from 'node:fs';
import path from 'node:path';
import Ajv from 'ajv';
import postgres from 'postgres';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { configJsonSchema } from '@/server/reference/config-schema';
import { runCommand, scratchFolder } from '@/test/support/console-process';
import { loadConfig, parseConfig } from './load-config';

const url = 'postgres://app:hunter2@db.example.com/shop';
const clean = `secret: a secret for tests only
sources:
  orders:
    url: ${url}
    writable: true
    table: public.outbox
    columns:
      createdAt: occurred_at
    states:
      dead: |
        status = 'dead'
        and attempts > 3
    retention: { keep: 7d }
`;
const expected = parseConfig(clean, 'clean.yaml');

function save(content, otherFiles = {}) {
  const folder = scratchFolder();
  for (const [name, bytes] of Object.entries({ 'console.yaml': content, ...otherFiles }))
    writeFileSync(path.join(folder, name), bytes);
  return path.join(folder, 'console.yaml');
}

function complaintAbout(text) {
  try {
    parseConfig(text, 'console.yaml', {});
  } catch (error) {
    return error.message;
  }
  throw new Error('The config was accepted.');
}

describe('a file as people save it means the same', () => {
  test.each([
    ['CRLF', clean.replaceAll('\n', '\r\n')],
    ['CR', clean.replaceAll('\n', '\r')],
    ['a byte-order mark', `\ufeff${clean}`],
    ['a document marker and a comment', `# Ours\n---\n${clean}`],
    ['a duration in words', clean.replace('7d', '7 days')],
    ['yes for true', clean.replace('true', 'yes')],
    ['JSON', JSON.stringify(parse(clean), null, '\t')],
  ])('%s', (_, text) => expect(loadConfig(save(text))).toEqual(expected));

  test('a secret from a file beside the config, with its line break', () => {
    const file = save(clean.replace('hunter2', '${file:db-password}'), {
      'db-password': '\ufeffhunter2\r\n',
    });
    expect(loadConfig(file)).toEqual(expected);
  });

  test.each([
    ['p@ss:w#rd$&!', 'p@ss:w#rd$&!'],
    ['100%', '100%'],
    ['a%2Fb%3Fc', 'a/b?c'],
  ])('the password %s reaches the driver', (written, meant) => {
    const text = clean.replace('postgres://app:hunter2', () => 'postgresql://app:${PASSWORD}');
    const { options } = postgres(parseConfig(text, 'console.yaml', { PASSWORD: written }).sources.orders.url);
    expect([options.pass, options.host]).toEqual([meant, ['db.example.com']]);
  });
});

describe('a wrong file gets its line and what was expected, and no password is repeated', () => {
  test.each([
    ['writable', 'writeable', '5: sources.orders.writeable: is not a known setting; did you mean writable?'],
    [
      'createdAt',
      'created_at',
      '8: sources.orders.columns.created_at: is not a known setting; did you mean createdAt?',
    ],
    ['    table:', '    tabel:', '6: sources.orders.tabel: is not a known setting; did you mean table?'],
    ['7d', '7', '13: sources.orders.retention.keep: expected a duration with its unit'],
    ['    table: public.outbox\n', '', '3: sources.orders.table: is missing; expected SQL text'],
    ['postgres://', 'jdbc:mysql://', '4: sources.orders.url: expected a URL that starts with postgres://'],
    ['hunter2', 'hunter2/x+y==', '4: sources.orders.url: the password holds a / or a ?'],
    ['hunter2', 'hunter2?a=b', '4: sources.orders.url: the password holds a / or a ?'],
    [url, '${ORDERS_URL}', '4: the environment variable ORDERS_URL is not set'],
    [url, '${file:/no/such/file}', '4: the file /no/such/file cannot be read (ENOENT)'],
    ['7d', '${KEEP}', '13: this is not valid YAML: between { } or [ ], a reference needs quotes'],
    ['keep: 7d', `keep: 7d, url:${url}`, '13: sources.orders.retention.url:…: is not a known setting'],
    ['    writable', '\twritable', '5: this is not valid YAML: indent with spaces, not tabs'],
    ['writable: true', `url: ${url}`, '5: this is not valid YAML: this setting is given twice'],
    ['a secret', '*hunter2 #', '1: no anchor has this name'],
    ['a secret', '!hunter2', '1: this is not valid YAML: a value cannot start with !'],
    ['a secret', '|hunter2', '1: this is not valid YAML'],
    [
      'sources:',
      'signIn: { passwords: off }\nsources:',
      '2: signIn.passwords: with passwords off and no `oidc`',
    ],
    [
      'sources:',
      'signIn:\n  oidc: { issuer: https://login.example.com, clientId: a, clientSecret: hunter2,\n    groups: { sre: { role: admin, sources: [order] } } }\nsources:',
      '4: signIn.oidc.groups.sre.sources.0: expected the name of a source in this file',
    ],
  ])('%j written as %j', (right, wrong, complaint) => {
    const message = complaintAbout(clean.replace(right, () => wrong));
    expect(message).toContain(`console.yaml:${complaint}`);
    expect(message).not.toContain('hunter2');
  });

  test('UTF-16', () => {
    expect(() => loadConfig(save(Buffer.from(`\ufeff${clean}`, 'utf16le')))).toThrow(
      'cannot be read as UTF-8 text',
    );
  });

  test('`serve` stops with that one line', async () => {
    const file = save(clean.replace('true', 'perhaps'));
    expect(await runCommand(['serve', '--config', file, '--data-dir', scratchFolder()])).toEqual({
      code: 1,
      stdout: '',
      stderr: `${file}:5: sources.orders.writable: expected true or false\n`,
    });
  });
});

test("the editors' schema takes references and presets, and marks a misspelt key", () => {
  const isValid = new Ajv({ strict: false }).compile(configJsonSchema());
  expect(isValid(parse(clean))).toBe(true);
  expect(isValid({ secret: '${SECRET}', sources: { jobs: { url: '${JOBS_URL}', preset: 'pg-boss' } } })).toBe(
    true,
  );
  expect(isValid({ sources: { jobs: { url } } })).toBe(false);
  expect(isValid(parse(clean.replace('writable', 'writeable')))).toBe(false);
});
