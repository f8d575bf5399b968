import next from 'eslint-config-next/core-web-vitals';
import { defineConfig, globalIgnores } from 'eslint/config';
import typescript from 'typescript-eslint';

const tests = ['**/*.test.ts', 'test/**', 'e2e/**', 'bench/**', 'playwright.config.ts'];
const layers = ['contract', 'outbox', 'db', 'core', 'server', 'cli', 'app', 'components', 'demo', 'test'];
const drivers = ['postgres', 'drizzle-orm', 'drizzle-orm/*'];

/** Lets the files of one folder import only the named folders. docs/architecture.md has the reasons. */
function layer(files, allowed, bannedPackages = []) {
  const banned = layers.filter((name) => !allowed.includes(name));
  const message = `These files may import only from: ${allowed.join(', ')}.`;
  const patterns = [
    { regex: `^@/(${banned.join('|')})(/|$)`, message },
    { regex: '^\\.\\./', message: 'Import from another folder by its @/ path.' },
    ...(bannedPackages.length > 0
      ? [{ group: bannedPackages, message: 'SQL belongs in outbox/, db/ or core/.' }]
      : []),
  ];
  return { files: [files], ignores: tests, rules: { 'no-restricted-imports': ['error', { patterns }] } };
}

export default defineConfig(
  globalIgnores(['.next', 'dist', 'next-env.d.ts', 'test-results', 'playwright-report']),
  next,
  typescript.configs.recommended,
  {
    files: ['**/*.ts', '**/*.tsx'],
    ignores: tests,
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-module-boundary-types': 'error',
      '@typescript-eslint/no-floating-promises': ['error', { checkThenables: true }],
      '@typescript-eslint/no-misused-promises': 'error',
      '@typescript-eslint/no-non-null-assertion': 'error',
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  { rules: { '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }] } },
  layer('contract/**', ['contract'], drivers),
  layer('outbox/**', ['outbox', 'contract']),
  layer('db/**', ['db', 'contract']),
  layer('core/**', ['core', 'contract', 'outbox', 'db']),
  layer('server/**', ['server', 'core', 'contract', 'outbox', 'db']),
  layer('cli/**', ['cli', 'server', 'core', 'contract', 'outbox', 'db', 'demo']),
  layer('app/**', ['app', 'components', 'contract'], drivers),
  layer('app/**/page.tsx', ['app', 'components', 'contract', 'server'], drivers),
  layer('app/**/route.ts', ['contract', 'server', 'core'], drivers),
  layer('components/**', ['components', 'contract'], drivers),
  layer('demo/**', ['demo']),
);
