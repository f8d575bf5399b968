// The stages of `npm test`, or with `rest` of `npm run test:rest`. Vitest spends much of its time waiting for databases, so the other stages run beside it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';

// Every stage makes many short-lived objects, and with more room for them V8 collects less often.
process.env.NODE_OPTIONS = `--max-semi-space-size=32 ${process.env.NODE_OPTIONS ?? ''}`;

/**
 * @param {string} command
 * @param {'inherit' | 'pipe'} output `pipe` holds the output back until the end, so that it is not mixed with Vitest's.
 */
async function runStage(command, output) {
  const startedAt = Date.now();
  const child = spawn(command, { shell: true, stdio: ['ignore', output, output] });
  let held = '';
  for (const stream of [child.stdout, child.stderr])
    stream?.setEncoding('utf8').on('data', (text) => (held += text));
  const [code] = await once(child, 'close');
  return { command, held, passed: code === 0, seconds: Math.round((Date.now() - startedAt) / 1000) };
}

const otherProjects = [
  'crash',
  'extended',
  'upgrade',
  'libraries',
  'services',
  'package',
  'broker',
  'cluster',
];
const [projects, besideVitest] =
  process.argv[2] === 'rest'
    ? [otherProjects, ['playwright test --project extended']]
    : [['main'], ['npm run --silent check', 'playwright test --project main']];

const vitest = runStage(`vitest run ${projects.map((name) => `--project ${name}`).join(' ')}`, 'inherit');
const stages = [];
for (const command of besideVitest) stages.push(await runStage(command, 'pipe'));
stages.push(await vitest);

for (const { held } of stages) process.stdout.write(held);
for (const { command, passed, seconds } of stages)
  console.log(`${passed ? 'Passed' : 'FAILED'} in ${seconds} s: ${command}`);
if (stages.some(({ passed }) => !passed)) process.exitCode = 1;
