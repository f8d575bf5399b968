import { execFile, execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { baseImageArchive } from '@/scripts/setup/base-image.js';

// Podman's defaults are above what a process may ask for without CAP_SYS_RESOURCE.
const limits = ['--ulimit=nofile=4096:4096', '--ulimit=nproc=4096:4096'];

/** Lets the build's npm use what this machine's has downloaded, without changing it, and trust the same authorities. */
function npmOfThisMachine() {
  const cache = execFileSync('npm', ['config', 'get', 'cache'], { encoding: 'utf8' }).trim();
  const authorities = process.env.NODE_EXTRA_CA_CERTS;
  return {
    variables: [
      'npm_config_prefer_offline=true',
      ...(authorities ? [`NODE_EXTRA_CA_CERTS=${authorities}`] : []),
    ],
    volumes: [`${cache}:/root/.npm:O`, ...(authorities ? [`${authorities}:${authorities}:ro`] : [])],
  };
}

/** Podman with a storage of its own, which `remove` deletes. It pulls nothing. */
export function openPodman() {
  // Podman refuses a long path for its state.
  const folder = mkdtempSync(path.join(tmpdir(), 'podman-'));
  const own = [
    ...['root', 'runroot', 'tmpdir'].map((name) => `--${name}=${folder}/${name}`),
    ...['--storage-driver=overlay', '--storage-opt=overlay.skip_mount_home=true', '--events-backend=none'],
    // Unlike crun, it works where the machine mounts both versions of cgroups.
    '--runtime=runc',
  ];
  const podman = (...args) => promisify(execFile)('podman', [...own, ...args], { maxBuffer: Infinity });

  return {
    podman,
    async build(image) {
      const { variables, volumes } = npmOfThisMachine();
      const environment = ['PATH=/usr/local/bin:/usr/bin:/bin', ...variables].map(
        (one) => `--change=ENV ${one}`,
      );
      await podman('import', ...environment, baseImageArchive, 'localhost/base');
      return podman(
        ...['build', '--pull=never', '--format=docker', '--layers=false', '--network=host', ...limits],
        ...volumes.map((volume) => `--volume=${volume}`),
        ...['--build-arg=BASE=localhost/base', '--file=deploy/Dockerfile', `--tag=${image}`, '.'],
      );
    },
    /** Starts a container that can write nowhere, not even in /tmp, and has no capabilities. */
    run: (name, ...args) =>
      podman(
        ...['run', '--detach', `--name=${name}`, '--pull=never', '--log-driver=k8s-file', ...limits],
        ...['--read-only', '--read-only-tmpfs=false', '--cap-drop=all', '--security-opt=no-new-privileges'],
        ...args,
      ),
    async remove() {
      await podman('rm', '--all', '--force', '--time=0');
      rmSync(folder, { recursive: true });
    },
  };
}
