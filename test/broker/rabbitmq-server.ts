import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from 'amqplib';
import { findProgram } from '@/scripts/setup/programs.js';
import { scratchFolder } from '@/test/support/console-process';
import { freePort } from '@/test/support/server';

/** The program on a Linux PATH is a wrapper that switches to the system's broker account. */
function findServerScript() {
  const found = realpathSync(findProgram(['rabbitmq-server']));
  const unwrapped = path.join(path.dirname(found), 'rabbitmq-server');
  return existsSync(unwrapped) ? unwrapped : found;
}

async function end(child) {
  if (child.exitCode !== null || child.signalCode !== null) return;
  child.kill();
  await once(child, 'exit');
}

/** A throwaway RabbitMQ. It has its own folder, port mapper and loopback ports, so a system broker is untouched. */
export async function startRabbitmq() {
  const folder = scratchFolder();
  const [port, distributionPort, mapperPort] = await Promise.all([freePort(), freePort(), freePort()]);
  const files = {
    'rabbitmq.conf': `listeners.tcp.1 = 127.0.0.1:${port}\ndistribution.listener.interface = 127.0.0.1\n`,
    'rabbitmq-env.conf': '',
    plugins: '[].\n',
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(path.join(folder, name), text);
  const env = {
    PATH: process.env.PATH,
    HOME: folder,
    LANG: 'C.UTF-8',
    ERL_EPMD_ADDRESS: '127.0.0.1',
    ERL_EPMD_PORT: String(mapperPort),
    // Idle schedulers would otherwise spin, and take a small machine's cores from the tests.
    ERL_AFLAGS: '+sbwt none +sbwtdcpu none +sbwtdio none -kernel inet_dist_use_interface {127,0,0,1}',
    RABBITMQ_NODENAME: 'outbox-console-test@localhost',
    RABBITMQ_DIST_PORT: String(distributionPort),
    RABBITMQ_CONFIG_FILE: path.join(folder, 'rabbitmq.conf'),
    RABBITMQ_CONF_ENV_FILE: path.join(folder, 'rabbitmq-env.conf'),
    RABBITMQ_ADVANCED_CONFIG_FILE: path.join(folder, 'advanced.config'),
    RABBITMQ_ENABLED_PLUGINS_FILE: path.join(folder, 'plugins'),
    RABBITMQ_MNESIA_BASE: path.join(folder, 'data'),
    RABBITMQ_LOG_BASE: path.join(folder, 'log'),
  };
  // Left to itself, Erlang would start a port mapper that outlives the tests.
  const mapper = spawn(findProgram(['epmd']), [], { env, stdio: 'ignore' });
  const url = `amqp://127.0.0.1:${port}`;

  let server;
  const answers = () =>
    connect(url).then(
      (connection) => connection.close().then(() => true),
      () => false,
    );
  async function start() {
    server = spawn(findServerScript(), [], { env, cwd: folder });
    let output = '';
    for (const stream of [server.stdout, server.stderr]) stream.on('data', (chunk) => (output += chunk));
    while (!(await answers())) {
      if (server.exitCode !== null) throw new Error(`RabbitMQ did not start:\n${output}`);
      await sleep(200);
    }
  }
  async function remove() {
    await end(server);
    await end(mapper);
    rmSync(folder, { recursive: true, force: true });
  }
  await start().catch((error) => remove().then(() => Promise.reject(error)));
  return { url, start, stop: () => end(server), remove };
}
