import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { startCommand, tokenFor, writeConfig } from '@/test/support/console-process';

/** The built console as a process of its own, called over HTTP. */
export async function startConsole(sources, env = {}) {
  const { args, store } = await writeConfig(sources);
  return startReplica({ args, store, token: await tokenFor(args, 'operator', undefined, { env }) }, env);
}

/** Returns the console's peak memory through `work`. */
export async function withConsole(source, work) {
  const app = await startConsole({ orders: source });
  try {
    await app.until('/sources/orders', ({ dead }) => dead.quality === 'exact');
    await work(app);
    return app.peakMegabytes();
  } finally {
    await app.stop();
  }
}

/** Another process with the same config and store. */
export async function startReplica({ args, store, token }, env) {
  const server = await startCommand(['serve', ...args], { env });

  async function call(method, route, body) {
    const answer = await server.api(token)(method, route, body);
    if (answer.status !== 200) throw new Error(`${method} ${route}: ${JSON.stringify(answer.body)}`);
    return answer.body;
  }

  async function until(route, holds, everyMs = 100) {
    for (;;) {
      const body = await call('GET', route);
      if (body.status === 'failed' || body.status === 'paused') throw new Error(body.statusReason);
      if (holds(body)) return body;
      await sleep(everyMs);
    }
  }

  const submit = ({ id, source }, rowsPerSecond) =>
    call('POST', `/operations/${id}/submit`, {
      reason: 'A benchmark',
      confirm: source,
      rowsPerSecond,
      canary: 0,
    });
  const send = (route) => server.api(token)('GET', route);

  return {
    ...server,
    args,
    store,
    token,
    submit,
    call,
    send,
    /** Throws the bytes away as they come. */
    async download(route) {
      const headers = { authorization: `Bearer ${token}` };
      const response = await fetch(`${server.url}/api/v1${route}`, { headers });
      if (!response.ok) throw new Error(`GET ${route}: ${await response.text()}`);
      await response.body.pipeTo(new WritableStream());
    },
    until,
    async dryRun(request) {
      const { id } = await call('POST', '/operations', { source: 'orders', ...request });
      return until(`/operations/${id}`, ({ status }) => status === 'previewed');
    },
    async run(operation) {
      await submit(operation, null);
      return until(`/operations/${operation.id}`, ({ status }) => status === 'completed', 250);
    },
    cpuSeconds() {
      const [user, system] = readFileSync(`/proc/${server.child.pid}/stat`, 'utf8')
        .split(') ')[1]
        .split(' ')
        .slice(11);
      return (Number(user) + Number(system)) / 100;
    },
    peakMegabytes: () =>
      Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${server.child.pid}/status`, 'utf8'))[1]) / 1024,
  };
}
