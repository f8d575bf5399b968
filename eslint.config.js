import next from 'eslint-config-next/core-web-vitals';
import { defineConfig, globalIgnores } from 'eslint/config';
import typescript from 'typescript-eslint';

const tests = ['**/*.test.ts', 'test/**', 'e2e/**', 'bench/**', 'playwright.config.ts'];
const layers = [
  'contract',
  'driver',
  'outbox',
  'db',
  'core',
  'server',
  'cli',
  'app',
  'components',
  'demo',
  'test',
];
const drivers = ['postgres', 'drizzle-orm', 'drizzle-orm/*'];

/** Lets the files of one folder import only the named folders. docs/architecture.md has the reasons. */
function layer(files, allowed, bannedPackages = [], furtherPatterns = []) {
  const banned = layers.filter((name) => !allowed.includes(name));
  const message = `These files may import only from: ${allowed.join(', ')}.`;
  const patterns = [
    { regex: `^@/(${banned.join('|')})(/|$)`, message },
    { regex: '^\\.\\./', message: 'Import from another folder by its @/ path.' },
    ...(bannedPackages.length > 0
      ? [{ group: bannedPackages, message: 'SQL belongs in outbox/, db/ or core/.' }]
      : []),
    ...furtherPatterns,
  ];
  return { files: [files], ignores: tests, rules: { 'no-restricted-imports': ['error', { patterns }] } };
}

/** The subjects of core/, lowest first. Each may import only those before it, so there can be no circle. */
const subjects = [
  'audit',
  'masking',
  'sources',
  'attach',
  'doctor',
  'triage',
  'health',
  'reconciliation',
  'protection',
  'policies',
  'archive',
  'operations',
  'access',
  'retention',
  'auto-replay',
  'alerts',
  'post-mortem',
  'store',
  'config',
  'metrics',
];

const behindTheInterface = {
  regex: '^(@/outbox/.+/|postgres$)',
  message:
    'core/ reaches a source through the Outbox interface, and never sees its SQL, mapping or transactions.',
};

function core(files, allowedSubjects) {
  const otherSubjects = {
    regex: `^@/core/(?!(${allowedSubjects.join('|')})/)[^/]+/`,
    message: `These files may import only these subjects: ${allowedSubjects.join(', ')}.`,
  };
  const { rules, ...config } = layer(
    files,
    ['core', 'contract', 'outbox', 'db'],
    [],
    [behindTheInterface, otherSubjects],
  );
  const noSqlState = { selector: 'Identifier[name=/^sqlState/]', message: "Use a SourceError's `failure`." };
  return { ...config, rules: { ...rules, 'no-restricted-syntax': ['error', noSqlState] } };
}

export default defineConfig(
  globalIgnores(['.next', 'dist', 'next-env.d.ts', 'test-results', 'playwright-report']),
  // React's rules are slow, and have nothing to say about the server's code.
  { files: ['app/**/*.{ts,tsx}', 'components/**/*.{ts,tsx}', 'instrumentation-client.ts'], extends: [next] },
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
  layer('driver/**', ['driver', 'contract']),
  layer('outbox/**', ['outbox', 'driver', 'contract']),
  layer('db/**', ['db', 'driver', 'contract']),
  // discover.ts is where `init`, which has no source yet, picks the kind of database.
  {
    ...layer('outbox/*.ts', ['outbox', 'contract'], drivers, [
      { regex: '^(@/outbox|\\.)/.+/', message: 'The interface must hold for any database.' },
    ]),
    ignores: [...tests, 'outbox/discover.ts', 'outbox/preset-evidence.ts'],
  },
  core('core/**', subjects.slice(0, 3)),
  subjects.map((subject, index) => core(`core/${subject}/**`, subjects.slice(0, index + 1))),
  layer('server/**', ['server', 'core', 'contract', 'outbox', 'db']),
  layer('cli/**', ['cli', 'server', 'core', 'contract', 'outbox', 'db', 'demo']),
  layer('app/**', ['app', 'components', 'contract'], drivers),
  layer('app/**/page.tsx', ['app', 'components', 'contract', 'server'], drivers),
  layer('app/**/route.ts', ['contract', 'server', 'core'], drivers),
  layer('components/**', ['components', 'contract'], drivers),
  layer('demo/**', ['demo']),
);
