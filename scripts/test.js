// The stages of `npm test`. Vitest spends much of its time waiting for databases, so the other stages run beside it.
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

const vitest = runStage('vitest run --project main', 'inherit');
const stages = [
  await runStage('npm run --silent check', 'pipe'),
  await runStage('playwright test --project main', 'pipe'),
  await vitest,
];

// What passed would push a failure away from the end of the log.
const failed = stages.filter(({ passed }) => !passed);
for (const { held } of failed.length > 0 ? failed : stages) process.stdout.write(held);
for (const { command, passed, seconds } of stages)
  console.log(`${passed ? 'Passed' : 'FAILED'} in ${seconds} s: ${command}`);
if (failed.length > 0) process.exitCode = 1;
