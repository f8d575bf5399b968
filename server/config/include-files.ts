import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { isDynamicPattern } from 'tinyglobby';
import { includeSetting } from '@/contract/config/files';
import { isMap, type Settings } from '@/outbox/presets/override';
import { type ConfigFile, type FileProblem, parseConfigFile, refuse } from './config-file';
import type { ConfigInputs } from './config-inputs';
import { problemsOf } from './config-problems';
import type { Environment } from './fill-in-references';

const identityOf = (file: string): string => (existsSync(file) ? realpathSync(file) : path.resolve(file));

function whyUnreadable(error: unknown): string {
  const { code } = error as NodeJS.ErrnoException;
  if (code === 'ENOENT') return 'does not exist';
  if (code === 'EISDIR') return 'is a folder; name its files with a pattern such as conf.d/*.yaml';
  return code === 'ERR_ENCODING_INVALID_ENCODED_DATA' ? 'is not UTF-8 text' : `cannot be read (${code})`;
}

/** The main file, and then all that it includes. A file that is named twice is read once. */
export function includeFiles(main: ConfigFile, environment: Environment, inputs: ConfigInputs): ConfigFile[] {
  const files = new Map([[identityOf(main.name), main]]);

  function follow(file: ConfigFile, outer: ConfigFile[]): void {
    const chain = [...outer, file];
    const folder = path.dirname(file.name);
    const patterns = includeSetting.safeParse(isMap(file.written) ? file.written.include : undefined);
    if (!patterns.success) refuse(problemsOf(patterns.error.issues, ['include']).map(file.locate));

    for (const [index, pattern] of [patterns.data ?? []].flat().entries()) {
      const refuseHere = (message: string): never =>
        refuse([{ file: file.name, line: file.lineOf(['include', index]), message: `include: ${message}` }]);
      function attempt<T>(subject: string, read: () => T): T {
        try {
          return read();
        } catch (error) {
          return refuseHere(`${subject} ${whyUnreadable(error)}`);
        }
      }
      if (pattern.startsWith('!')) refuseHere('a pattern cannot start with !; name the files that you want');
      const isGlob = isDynamicPattern(pattern);
      const found = isGlob
        ? attempt(`a folder of ${pattern}`, () => inputs.match(pattern, folder))
        : [pattern];

      for (const name of found.map((one) => (path.isAbsolute(one) ? one : path.join(folder, one)))) {
        const known = files.get(identityOf(name));
        // A pattern such as *.yaml means the files beside this one.
        const isLoop = known && chain.includes(known) && !(isGlob && known === file);
        if (isLoop) {
          const loop = [...chain.slice(chain.indexOf(known)), known].map((one) => one.name);
          refuseHere(`the files include each other in a loop: ${loop.join(' → ')}`);
        }
        if (known) continue;
        const text = attempt(name, () => inputs.readText(name));
        const included = parseConfigFile(text, name, environment, inputs);
        files.set(identityOf(name), included);
        follow(included, chain);
      }
    }
  }

  follow(main, []);
  return [...files.values()];
}

/** The maps to which several files can add. Any other setting is given whole, in one file. */
const sharedMaps = ['sources', 'alerts', 'alerts.receivers', 'alerts.rules'];

export interface JoinedFiles {
  written: Settings;
  /** The file that has this setting, or else the nearest one above it. */
  fileOf(settingPath: PropertyKey[]): ConfigFile;
}

/** What the files say together. No file overrides another, so their order decides nothing. */
export function joinFiles(main: ConfigFile, files: ConfigFile[]): JoinedFiles {
  const owners = new Map<string, ConfigFile>();
  const problems: FileProblem[] = [];
  const includes = isMap(main.written) && main.written.include !== undefined;

  function add(joined: Settings, more: unknown, file: ConfigFile, at: string[]): Settings {
    // A heading whose entries have all been commented out.
    if (more === null && (file !== main || includes)) return joined;
    if (!isMap(more)) {
      problems.push(file.locate({ path: at, message: 'expected a map from names to settings' }));
      return joined;
    }
    const entries = new Map(Object.entries(joined));
    for (const [name, value] of Object.entries(more)) {
      const here = [...at, name];
      const key = JSON.stringify(here);
      const owner = owners.get(key);
      const complain = (message: string): void => void problems.push(file.locate({ path: here, message }));
      if (!owner) owners.set(key, file);
      if (at.length === 0 && name === 'include') continue;
      if (at.length === 0 && name === 'defaults' && file !== main)
        complain(`applies to the sources of every file, so it belongs in ${main.name}`);
      else if (sharedMaps.includes(here.join('.')))
        entries.set(name, add((entries.get(name) ?? {}) as Settings, value, file, here));
      else if (owner) complain(`is also in ${owner.name}:${owner.lineOf(here)}; keep one of the two`);
      else entries.set(name, value);
    }
    return Object.fromEntries(entries);
  }

  const written = files.reduce<Settings>(
    (joined, file) => add(joined, file.written, file, []),
    includes ? { sources: {} } : {},
  );
  if (problems.length > 0) refuse(problems);

  function fileOf(settingPath: PropertyKey[]): ConfigFile {
    if (settingPath.length === 0) return main;
    return owners.get(JSON.stringify(settingPath)) ?? fileOf(settingPath.slice(0, -1));
  }
  return { written, fileOf };
}
