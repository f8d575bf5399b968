import { isatty } from 'node:tty';
import { second } from '@/contract/duration';

/** Within the 60 seconds that docs/deployment.md asks a supervisor to allow. */
const exitAfterMs = 50 * second;

/** Leaving work unfinished is safe, as a crash is: the next start settles it. */
function exitUnfinished(): void {
  console.error(
    `Not stopped after ${exitAfterMs / second} seconds, because a database does not answer. Exiting.`,
  );
  process.exit(1);
}

/**
 * Resolves on Ctrl-C or SIGTERM, and from then on limits the time that the process has left. Call it before starting
 * anything, so that an early signal still cleans up. SIGHUP calls `reload`, except on a terminal, where it means that
 * the terminal has closed.
 */
export async function stopSignal(reload?: () => void): Promise<void> {
  await new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, resolve);
    process.on('SIGHUP', reload && ![0, 1, 2].some(isatty) ? reload : resolve);
  });
  setTimeout(exitUnfinished, exitAfterMs).unref();
}
