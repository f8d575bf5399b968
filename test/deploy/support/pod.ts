import {
  chmodSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readlinkSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { scratchFolder } from '@/test/support/console-process';

/** As the kubelet does: the files go in a new folder, `..data` is swapped to it, and each name links through that. */
function writeVolume(folder, files) {
  const at = (...names) => path.join(folder, ...names);
  mkdirSync(folder, { recursive: true });
  const earlier = existsSync(at('..data')) && readlinkSync(at('..data'));
  const version = path.basename(mkdtempSync(at('..version.')));
  chmodSync(at(version), 0o755);
  for (const [name, content] of Object.entries(files)) writeFileSync(at(version, name), content);
  symlinkSync(version, at('..data_tmp'));
  renameSync(at('..data_tmp'), at('..data'));
  for (const name of Object.keys(files)) if (!existsSync(at(name))) symlinkSync(`..data/${name}`, at(name));
  if (earlier) rmSync(at(earlier), { recursive: true });
}

async function filesOf(namespace, { configMap, secret }) {
  if (configMap) return (await namespace.get(`configmap/${configMap.name}`)).data;
  const { data } = await namespace.get(`secret/${secret.secretName}`);
  return Object.fromEntries(Object.entries(data).map(([name, value]) => [name, atob(value)]));
}

/**
 * A pod of the Deployment that the API server holds, once that has admitted it. `sync` writes its volumes under `root`,
 * with each text passed through `adapt`.
 */
export async function admitPod(namespace) {
  const { metadata, spec } = (await namespace.get('deployment/outbox-console')).spec.template;
  const wanted = { apiVersion: 'v1', kind: 'Pod', metadata: { ...metadata, name: 'replica' }, spec };
  const pod = JSON.parse(
    await namespace.kubectl(['create', '-f', '-', '-o', 'json'], JSON.stringify(wanted)),
  );
  const [container] = pod.spec.containers;
  const root = scratchFolder();

  async function sync(adapt = (text) => text) {
    for (const mount of container.volumeMounts) {
      expect(mount.subPath ?? mount.subPathExpr, 'a mount that the kubelet never updates').toBeUndefined();
      const files = await filesOf(
        namespace,
        pod.spec.volumes.find(({ name }) => name === mount.name),
      );
      const adapted = Object.entries(files).map(([name, text]) => [name, adapt(text)]);
      writeVolume(root + mount.mountPath, Object.fromEntries(adapted));
    }
  }
  return { container, root, sync };
}
