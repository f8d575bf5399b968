import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { Marked } from 'marked';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';

const root = path.join(import.meta.dirname, '../..');
const read = (file) => readFileSync(path.join(root, file), 'utf8');
const files = (...patterns) => globSync(patterns, { cwd: root, ignore: ['**/node_modules', '**/*.test.ts'] });
const matches = (file, pattern) => [...read(file).matchAll(pattern)].map(([, found]) => found);

function tokensOf(page, type) {
  const markdown = new Marked();
  const found = [];
  markdown.walkTokens(markdown.lexer(read(page)), (token) => void (token.type === type && found.push(token)));
  return found;
}

const anchorsOf = (page) =>
  tokensOf(page, 'heading').map(({ text }) =>
    text
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

/** `target` starts at the repository's root. */
function isBroken({ target }) {
  const [file, anchor] = target.split('#');
  return !existsSync(path.join(root, file)) || (anchor !== undefined && !anchorsOf(file).includes(anchor));
}

test('every link in the manual leads to a file and a heading', () => {
  const links = files('README.md', 'docs/*.md').flatMap((page) =>
    [...tokensOf(page, 'link'), ...tokensOf(page, 'image')]
      .filter(({ href }) => !/^(https?|mailto):/.test(href))
      .map(({ href }) => ({
        page,
        target: href.startsWith('#') ? page + href : path.join(path.dirname(page), href),
      })),
  );
  expect(links).toContainEqual({ page: 'README.md', target: 'docs/runbook.md' });
  expect(links.filter(isBroken)).toEqual([]);
});

test('so does every mention of the manual in the code', () => {
  const code = files('*.js', '{app,bench,cli,components,contract,core,db,deploy,outbox,scripts,server}/**');
  const links = code.flatMap((file) =>
    [
      ...matches(file, /\b(docs\/[\w-]+\.md(?:#[\w-]+)?)/g),
      ...matches(file, /\/runbook(#[\w-]+)/g).map((anchor) => `docs/runbook.md${anchor}`),
    ].map((target) => ({ file, target })),
  );
  expect(links.map(({ target }) => target)).toContain('docs/runbook.md#store-unavailable');
  expect(links.filter(isBroken)).toEqual([]);
});

test('every finding has its entry in the runbook', () => {
  const codes = files('core/health/**/*.ts', 'core/**/*-findings.ts').flatMap((file) =>
    matches(file, /\bcode: '([\w-]+)'/g),
  );
  expect(codes).toEqual(expect.arrayContaining(['relay-stopped', 'members-missing', 'policy-failing']));
  const entries = anchorsOf('docs/runbook.md');
  expect(codes.filter((code) => !entries.includes(code))).toEqual([]);
});
