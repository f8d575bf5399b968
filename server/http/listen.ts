import { once } from 'node:events';
import { createServer } from 'node:http';
import { second } from '@/contract/duration';
import { ConsoleError } from '@/contract/errors';
import { limits } from '@/contract/limits';
import type { Context } from '@/core/context';
import { builtBasePath, builtNextConfig, packageFolder } from '@/server/base-path';
import type { Place } from '@/server/open-context';
import { answerClientError } from './answer-client-error';
import { beforeNext } from './before-next';

const drainMs = 5 * second;

function checkBasePath({ publicUrl }: Context, basePath: string): void {
  const wanted = new URL(publicUrl).pathname.replace(/\/$/, '');
  if (wanted === basePath) return;
  throw new ConsoleError(
    'invalid-input',
    `publicUrl has the path ${wanted || '/'}, but the pages were built for ${basePath || '/'}. Build them with NEXT_PUBLIC_BASE_PATH=${wanted}, or change publicUrl.`,
  );
}

/** Next prints how long its config took to load, even when it is told to be quiet. */
async function withoutConfigTiming(prepare: () => Promise<void>): Promise<void> {
  const { log } = console;
  console.log = (...parts: unknown[]) => {
    if (!String(parts[0]).includes('Running next.config')) log(...parts);
  };
  await prepare().finally(() => (console.log = log));
}

/** Serves pages and API. Returns a function that stops serving, after answering the requests in progress. */
export async function listen(context: Context, { host, port }: Place): Promise<() => Promise<void>> {
  const basePath = builtBasePath();
  checkBasePath(context, basePath);
  Object.assign(process.env, {
    NODE_ENV: 'production',
    NEXT_TELEMETRY_DISABLED: '1',
    // As Next's own standalone server does. Reading next.config.js would need its compiler, which is not shipped.
    __NEXT_PRIVATE_STANDALONE_CONFIG: JSON.stringify(builtNextConfig()),
  });
  const { default: next } = await import('next');
  const app = next({ dir: packageFolder(), dev: false, hostname: host, port, quiet: true });
  await withoutConfigTiming(() => app.prepare());
  const handle = app.getRequestHandler();
  const server = createServer(
    // Longer than proxies keep an idle connection, so that they never reuse one that we are closing.
    { keepAliveTimeout: 75 * second, maxHeaderSize: limits.requestHeadBytes },
    beforeNext(context, basePath, (request, response) => void handle(request, response)),
  ).on('clientError', answerClientError);
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    throw new ConsoleError(
      'conflict',
      `${(error as Error).message}. Choose another address with --host and --port.`,
    );
  }
  return async () => {
    const closing = setInterval(() => server.closeIdleConnections(), 50);
    const cutting = setTimeout(() => server.closeAllConnections(), drainMs);
    await once(server.close(), 'close');
    clearInterval(closing);
    clearTimeout(cutting);
  };
}
