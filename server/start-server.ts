import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { createRequire } from 'node:module';
import path from 'node:path';
import { ConsoleError } from '@/contract/errors';
import { checkSecret } from '@/core/audit/check-secret';
import { recordConfigChanges } from '@/core/audit/record-config-changes';
import type { Context } from '@/core/context';
import { startBackground } from './background';
import type { Place } from './open-context';
import { type DemoRuntime, setRuntime } from './runtime';
import { createAuth } from './sign-in/auth';

async function servePages({ host, port }: Place): Promise<Server> {
  Object.assign(process.env, { NODE_ENV: 'production', NEXT_TELEMETRY_DISABLED: '1' });
  const { default: next } = await import('next');
  const dir = path.dirname(createRequire(import.meta.url).resolve('outbox-console/package.json'));
  const app = next({ dir, dev: false, hostname: host, port, quiet: true });
  await app.prepare();
  const handle = app.getRequestHandler();
  const server = createServer((request, response) => void handle(request, response));
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    throw new ConsoleError(
      'conflict',
      `${(error as Error).message}. Choose another address with --host and --port.`,
    );
  }
  return server;
}

/** Serves pages and API, and runs the background loops. Returns the function that stops it all. */
export async function startServer(
  context: Context,
  place: Place,
  demo?: DemoRuntime,
): Promise<() => Promise<void>> {
  await checkSecret(context);
  await recordConfigChanges(context);
  setRuntime({
    context,
    auth: createAuth(context),
    authOn: (store) => createAuth({ ...context, store }),
    demo,
  });
  const server = await servePages(place);
  const stopBackground = startBackground(context);
  return async () => {
    server.close();
    await stopBackground();
    server.closeAllConnections();
  };
}
