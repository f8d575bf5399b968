import { chmodSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { saveFiles } from '@/test/support/config-files';
import { configInputs } from './config-inputs';
import { loadConfig } from './load-config';

const source = (name, more = '') =>
  `sources:\n  ${name}:\n    url: postgres://app:hunter2@db.example.com/shop\n    table: outbox\n${more}`;
const namesIn = (folder, inputs) => Object.keys(loadConfig(path.join(folder, 'main.yaml'), inputs).sources);

function complaintAbout(files) {
  const folder = saveFiles(files);
  try {
    namesIn(folder);
  } catch (error) {
    return error.message.replaceAll(`${folder}/`, '');
  }
  throw new Error('The config was accepted.');
}

test('files add sources, receivers and rules, and each path starts at the file that has it', () => {
  const folder = saveFiles({
    'main.yaml': `include: [conf.d/*.yaml, conf.d/b.yaml, none/*.yaml]\nalerts: { rules: { dead: false } }\n${source('own')}`,
    'conf.d/b.yaml': `\ufeffinclude: deep/c.yaml\n${source('b')}`.replaceAll('\n', '\r\n'),
    'conf.d/a.yaml': `${source('a')}alerts: { rules: { a-dead: { dead: 5, sources: [a, c] } } }`,
    'conf.d/empty.yaml': '# Nothing yet\n',
    'conf.d/retired.yaml': 'sources:\n#  old: {}\n',
    'conf.d/.#a.yaml': 'an editor’s file',
    'conf.d/deep/c.yaml': source('c').replace('hunter2', '${file:password}'),
    'conf.d/deep/password': 'beside-c\n',
    password: 'beside-main\n',
  });
  const { sources, alerts } = loadConfig(path.join(folder, 'main.yaml'));
  expect(Object.keys(sources)).toEqual(['own', 'a', 'b', 'c']);
  expect(sources.c.url).toContain(':beside-c@');
  expect(Object.keys(alerts.rules)).toContain('a-dead');
  expect(Object.keys(alerts.rules)).not.toContain('dead');
});

test('a pattern can be absolute, lead upwards, or match the file that has it', () => {
  const other = saveFiles({ 'far.yaml': source('far') });
  const folder = saveFiles({
    'main.yaml': `include: ['*.yaml', '${other}/*.yaml', teams/a.yaml]`,
    'near.yaml': source('near'),
    'teams/a.yaml': 'include: [../shared/*.yaml]',
    'shared/up.yaml': source('up'),
  });
  expect(namesIn(folder)).toEqual(['near', 'far', 'up']);
});

describe('an error names its own file and line', () => {
  const main = 'secret: a secret for tests only\ninclude:\n  - conf.d/*.yaml\n';
  test.each([
    [
      { 'conf.d/a.yaml': source('a', '    writeable: true\n') },
      'conf.d/a.yaml:5: sources.a.writeable: is not a known setting; did you mean writable?',
    ],
    [
      { 'conf.d/a.yaml': source('a'), 'conf.d/b.yaml': `\n${source('a')}` },
      'conf.d/b.yaml:3: sources.a: is also in conf.d/a.yaml:2; keep one of the two',
    ],
    [
      { 'conf.d/a.yaml': 'secret: hunter2' },
      'conf.d/a.yaml:1: secret: is also in main.yaml:1; keep one of the two',
    ],
    [
      { 'conf.d/a.yaml': '\ninclude: [../main.yaml]' },
      'conf.d/a.yaml:2: include: the files include each other in a loop: main.yaml → conf.d/a.yaml → main.yaml',
    ],
    [{ 'main.yaml': `${main}  - gone.yaml` }, 'main.yaml:4: include: gone.yaml does not exist'],
    [{ 'main.yaml': 'include: [conf.d]', 'conf.d/a.yaml': '' }, 'main.yaml:1: include: conf.d is a folder'],
    [{ 'main.yaml': 'include: { a: b }' }, 'main.yaml:1: include: expected a list of paths or patterns'],
    [
      { 'main.yaml': 'includes: [a.yaml]' },
      'main.yaml:1: includes: is not a known setting; did you mean include?',
    ],
    [
      { 'conf.d/a.yaml': Buffer.from('\ufeffa', 'utf16le') },
      'main.yaml:3: include: conf.d/a.yaml is not UTF-8 text',
    ],
    [{ 'conf.d/a.yaml': 'sources:\n\ta: {}' }, 'conf.d/a.yaml:2: this is not valid YAML: indent with spaces'],
    [{ 'conf.d/a.yaml': 'sources: [a]' }, 'conf.d/a.yaml:1: sources: expected a map'],
    [{ 'conf.d/a.yaml': '- a' }, 'conf.d/a.yaml:1: expected a map'],
    [{ 'conf.d/a.yaml': '\norders: { table: outbox }' }, 'conf.d/a.yaml:2: orders: is not a known setting'],
    [
      { 'conf.d/a.yaml': '\nstore: ${NO_SUCH_NAME}' },
      'conf.d/a.yaml:2: the environment variable NO_SUCH_NAME',
    ],
    [
      { 'conf.d/a.yaml': 'alerts:\n  rules:\n    mine: { dead: 1, sources: [gone] }' },
      'conf.d/a.yaml:3: alerts.rules.mine.sources: there is no source named gone',
    ],
    [
      { 'conf.d/a.yaml': 'defaults: { writable: true }' },
      'conf.d/a.yaml:1: defaults: applies to the sources of every file, so it belongs in main.yaml',
    ],
  ])('%#: %j', (files, complaint) => {
    const message = complaintAbout({ 'main.yaml': main, ...files });
    expect(message).toContain(complaint);
    expect(message).not.toContain('hunter2');
  });

  test.skipIf(process.getuid() === 0)('a folder that may not be read is not taken for an empty one', () => {
    const folder = saveFiles({ 'main.yaml': main, 'conf.d/a.yaml': source('a') });
    chmodSync(path.join(folder, 'conf.d'), 0);
    expect(() => namesIn(folder)).toThrow('include: a folder of conf.d/*.yaml cannot be read (EACCES)');
    chmodSync(path.join(folder, 'conf.d'), 0o700);
  });
});

describe('a change of the inputs is noticed', () => {
  const files = {
    'main.yaml': 'include: [conf.d/*.yaml]',
    'conf.d/a.yaml': source('a').replace('hunter2', '${file:password}'),
    'conf.d/password': 'one',
  };
  test.each([
    ['a new file', (at) => writeFileSync(at('conf.d/b.yaml'), source('b'))],
    ['a removed file', (at) => rmSync(at('conf.d/a.yaml'))],
    ['a new password', (at) => writeFileSync(at('conf.d/password'), 'two')],
    [
      "an editor's rename",
      (at) => (writeFileSync(at('main.tmp'), 'sources: {}'), renameSync(at('main.tmp'), at('main.yaml'))),
    ],
  ])('%s', (_, change) => {
    const [folder, inputs] = [saveFiles(files), configInputs()];
    namesIn(folder, inputs);
    writeFileSync(path.join(folder, 'main.yaml'), files['main.yaml']);
    writeFileSync(path.join(folder, 'conf.d/notes.txt'), 'not included');
    expect(inputs.change()).toBeUndefined();
    change((name) => path.join(folder, name));
    expect(inputs.change()).toBeDefined();
  });

  test("Kubernetes' swap of a link", () => {
    const folder = saveFiles({
      '..1/main.yaml': "include: ['**/*.yaml']",
      '..1/a.yaml': source('a'),
      '..2/main.yaml': "include: ['**/*.yaml']",
      '..2/a.yaml': source('b'),
    });
    const at = (name) => path.join(folder, name);
    symlinkSync('..1', at('..data'));
    for (const name of ['main.yaml', 'a.yaml']) symlinkSync(`..data/${name}`, at(name));
    const inputs = configInputs();
    expect(namesIn(folder, inputs)).toEqual(['a']);
    symlinkSync('..2', at('..data_tmp'));
    renameSync(at('..data_tmp'), at('..data'));
    expect(inputs.change()).toBeDefined();
    expect(namesIn(folder)).toEqual(['b']);
  });
});
