import { execFile, spawn } from 'node:child_process';
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { openSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { vi } from 'vitest';
import { findCondaProgram } from '@/scripts/setup/conda-programs.js';
import { scratchFolder } from '@/test/support/console-process';
import { freePort } from '@/test/support/server';

function writeKubeconfig(file, server, authority, token) {
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'test', cluster: { server, 'certificate-authority': authority } }],
    users: [{ name: 'test', user: { token } }],
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
    'current-context': 'test',
  };
  writeFileSync(file, JSON.stringify(config), { mode: 0o600 });
}

/** A real kube-apiserver and etcd on loopback. With no controller or kubelet, they admit and keep objects, and run none. */
export async function startCluster() {
  const folder = scratchFolder();
  const at = (name) => path.join(folder, name);
  const [etcd, peer, port] = await Promise.all([freePort(), freePort(), freePort()]);
  const token = randomUUID();
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  writeFileSync(at('accounts.key'), privateKey.export({ type: 'sec1', format: 'pem' }));
  writeFileSync(at('tokens.csv'), `${token},test,test,system:masters\n`);
  writeKubeconfig(at('kubeconfig'), `https://127.0.0.1:${port}`, at('certs/apiserver.crt'), token);

  // Nothing of the user's own clusters or Helm settings may reach these programs.
  const env = { PATH: process.env.PATH, HOME: folder, KUBECONFIG: at('kubeconfig') };
  const log = openSync(at('log'), 'a');
  const servers = [];
  function serve(program, flags) {
    const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
    const child = spawn(findCondaProgram(program), args, { env, stdio: ['ignore', log, log] });
    servers.push({ child, exited: once(child, 'exit') });
  }
  const stop = () => Promise.all(servers.map(({ child, exited }) => (child.kill('SIGKILL'), exited)));
  const client = (program) => async (args, input) => {
    const running = promisify(execFile)(findCondaProgram(program), args, { env });
    running.child.stdin.end(input);
    return (await running).stdout;
  };
  const [kubectl, helm] = ['kubernetes-client', 'kubernetes-helm'].map(client);

  serve('etcd', {
    'data-dir': at('etcd'),
    'listen-client-urls': `http://127.0.0.1:${etcd}`,
    'advertise-client-urls': `http://127.0.0.1:${etcd}`,
    'listen-peer-urls': `http://127.0.0.1:${peer}`,
    'initial-advertise-peer-urls': `http://127.0.0.1:${peer}`,
    'initial-cluster': `default=http://127.0.0.1:${peer}`,
  });
  serve('kubernetes-server', {
    'etcd-servers': `http://127.0.0.1:${etcd}`,
    'bind-address': '127.0.0.1',
    'advertise-address': '127.0.0.1',
    // Its own Service cannot have an endpoint on loopback.
    'endpoint-reconciler-type': 'none',
    'secure-port': port,
    'cert-dir': at('certs'),
    'token-auth-file': at('tokens.csv'),
    'authorization-mode': 'RBAC',
    'service-cluster-ip-range': '10.96.0.0/24',
    'service-account-issuer': `https://127.0.0.1:${port}`,
    'service-account-key-file': at('accounts.key'),
    'service-account-signing-key-file': at('accounts.key'),
  });
  try {
    await vi.waitFor(() => kubectl(['get', '--raw', '/readyz']), { timeout: 120_000, interval: 1000 });
  } catch (cause) {
    await stop();
    throw new Error(`The API server did not start:\n${readFileSync(at('log'), 'utf8').slice(-3000)}`, {
      cause,
    });
  }

  /** Clients for a new namespace, which admits only pods that meet the `restricted` security standard. */
  async function namespace(name, secrets) {
    const scoped = (run) => (args, input) => run([...args, '--namespace', name], input);
    const own = { kubectl: scoped(kubectl), helm: scoped(helm) };
    const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
    const items = [
      { kind: 'Namespace', metadata: { name, labels } },
      { kind: 'ServiceAccount', metadata: { name: 'default' } },
      { kind: 'Secret', metadata: { name: 'outbox-console' }, stringData: secrets },
    ].map((item) => ({ apiVersion: 'v1', ...item }));
    await own.kubectl(['create', '-f', '-'], JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
    return { ...own, get: async (object) => JSON.parse(await own.kubectl(['get', object, '-o', 'json'])) };
  }
  return { helm, namespace, stop };
}
