import type { ConfigFiles } from '@/core/config/run-reloads';
import { configInputs } from './config-inputs';
import { loadConfig } from './load-config';

/**
 * With `watching`, it compares what the files hold with what was read. Unlike the file system's events, that sees
 * through an editor's rename and Kubernetes' swap of a link, and works on any mount.
 */
export function configFiles(name: string, watching: boolean): ConfigFiles & { noteSignal(): void } {
  let inputs = configInputs();
  let signalled = false;
  let lastChange: string | undefined;
  return {
    name,
    watching,
    noteSignal: () => void (signalled = true),
    load() {
      [inputs, signalled, lastChange] = [configInputs(), false, undefined];
      return loadConfig(name, inputs);
    },
    trigger() {
      if (signalled) return 'signal';
      if (!watching) return undefined;
      const before = lastChange;
      lastChange = inputs.change();
      // Only once it has held still, since an editor or a checkout may be half way through.
      return lastChange !== undefined && lastChange === before ? 'watch' : undefined;
    },
  };
}
