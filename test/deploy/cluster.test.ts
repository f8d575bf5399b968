import { execFileSync } from 'node:child_process';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { releases } from '@/scripts/setup/releases.js';
import { firstTokens } from '@/test/support/browser-session';
import { runCommand, startCommand } from '@/test/support/console-process';
import { startCluster } from './support/cluster';
import { admitPod } from './support/pod';
import { createSettings, installChart, sourceNames } from './support/settings';

let cluster;
beforeAll(async () => void (cluster = await startCluster()));
afterAll(() => cluster?.stop());

/** Outside a container, the pod's paths are under its folder. */
const within =
  ({ root }) =>
  (text) =>
    text.replaceAll(/\/(etc|run\/secrets)\/outbox-console/g, `${root}$&`);

/** The built command, with the pod's arguments and volumes. */
async function startReplica(pod) {
  await pod.sync(within(pod));
  const server = await startCommand([...pod.container.args.map(within(pod)), '--host', '127.0.0.1']);
  onTestFinished(() => server.stop());
  for (const probe of ['startupProbe', 'livenessProbe', 'readinessProbe'])
    expect((await fetch(server.url + pod.container[probe].httpGet.path)).status, probe).toBe(200);
  return server.api((await firstTokens(server)).admin);
}

test('the chart passes `helm lint`, and says which value is missing or unknown', async () => {
  const [image, config] = ['--set=image=console:1', '--set=config=sources: {}'];
  await cluster.helm(['lint', '--strict', 'deploy/helm', image, config]);
  const template = (...flags) => cluster.helm(['template', 'deploy/helm', ...flags]);
  expect(await template(image, config)).not.toContain('Ingress');
  await expect(template(image)).rejects.toThrow('Give the config with --set-file');
  await expect(template(config)).rejects.toThrow('Name the image with --set');
  await expect(template(image, config, '--set=replicaCount=3')).rejects.toThrow(/'replicaCount' not allowed/);
});

test('the API server takes the chart with every value set, and a config saved with a BOM and CRLF', async () => {
  const namespace = await cluster.namespace('values');
  const config = '\uFEFF# Bücher: "{{ not a template }}" <&>\r\nsources: {}\r\n';
  const values = {
    replicas: 3,
    ingress: {
      host: 'outbox.example.com',
      path: '/outbox',
      className: 'nginx',
      tlsSecretName: 'tls',
      annotations: { note: 'true' },
    },
    serviceAccountName: 'archive',
    imagePullSecrets: [{ name: 'registry' }],
    env: [{ name: 'LOG_LEVEL', value: 'debug' }],
    podAnnotations: { 'prometheus.io/port': '3000' },
    nodeSelector: { pool: 'tools' },
    tolerations: [{ key: 'tools', operator: 'Exists' }],
  };
  const flags = Object.entries(values).map(([name, value]) => `--set-json=${name}=${JSON.stringify(value)}`);
  await installChart(namespace, config, ...flags);

  expect((await namespace.get('configmap/outbox-console')).data).toEqual({ 'outbox-console.yaml': config });
  const { serviceAccountName, imagePullSecrets, nodeSelector, tolerations, env } = values;
  const { spec } = await namespace.get('deployment/outbox-console');
  expect(spec).toMatchObject({
    replicas: 3,
    strategy: { type: 'Recreate' },
    template: {
      metadata: { annotations: values.podAnnotations },
      spec: { serviceAccountName, imagePullSecrets, nodeSelector, tolerations, containers: [{ env }] },
    },
  });
  const { labels } = spec.template.metadata;
  expect((await namespace.get('service/outbox-console')).spec.selector).toEqual(labels);
  expect((await namespace.get('pdb/outbox-console')).spec.selector.matchLabels).toEqual(labels);
  const backend = { service: { name: 'outbox-console', port: { name: 'http' } } };
  expect((await namespace.get('ingress/outbox-console')).spec).toMatchObject({
    ingressClassName: 'nginx',
    tls: [{ hosts: ['outbox.example.com'], secretName: 'tls' }],
    rules: [{ host: 'outbox.example.com', http: { paths: [{ path: '/outbox', backend }] } }],
  });
});

test("the chart's changed config reaches a running replica, and a broken one leaves it running", async () => {
  const { secrets, configWith } = await createSettings();
  const namespace = await cluster.namespace('chart', secrets);
  await installChart(namespace, configWith('orders'));
  const pod = await admitPod(namespace);
  const api = await startReplica(pod);
  expect(await sourceNames(api)).toEqual(['orders']);

  await installChart(namespace, configWith('billing', 'orders'));
  await pod.sync(within(pod));
  await expect.poll(() => sourceNames(api)).toEqual(['billing', 'orders']);
  const { metadata } = await namespace.get('deployment/outbox-console');
  expect(metadata.generation, 'a change that would replace the pods').toBe(1);

  await installChart(namespace, `${configWith('orders')}surces: {}\n`);
  await pod.sync(within(pod));
  await expect
    .poll(async () => (await api('GET', '/config')).body.replicas[0].lastReload.problem)
    .toContain('surces');
  expect(await sourceNames(api)).toEqual(['billing', 'orders']);
});

test('kubernetes.yaml applies over the released one, and its changed ConfigMap reaches a running replica', async () => {
  const { secrets, configWith } = await createSettings();
  const namespace = await cluster.namespace('manifest', secrets);
  const released = execFileSync('git', ['show', `${releases.at(-1).commit}:deploy/kubernetes.yaml`]);
  await namespace.kubectl(['apply', '-f', '-'], released);
  await namespace.kubectl(['apply', '--validate=strict', '-f', 'deploy/kubernetes.yaml']);
  expect((await namespace.get('deployment/outbox-console')).spec.strategy).toEqual({ type: 'Recreate' });

  const pod = await admitPod(namespace);
  await pod.sync(within(pod));
  const check = ['config', 'check', '--config', within(pod)('/etc/outbox-console/outbox-console.yaml')];
  expect(await runCommand(check)).toMatchObject({ code: 0, stderr: '' });

  const setConfig = (text) =>
    namespace.kubectl([
      'patch',
      'configmap/outbox-console',
      '-p',
      JSON.stringify({ data: { 'outbox-console.yaml': text } }),
    ]);
  await setConfig(configWith('orders'));
  const api = await startReplica(pod);
  await setConfig(configWith('billing', 'orders'));
  await pod.sync(within(pod));
  await expect.poll(() => sourceNames(api)).toEqual(['billing', 'orders']);
});
