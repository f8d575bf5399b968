import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';

/** Reads what a config is made of, and remembers it, so that a change of any of it can be noticed. */
export interface ConfigInputs {
  /** Throws if the file is not UTF-8. */
  readText(file: string): string;
  /** The files that match, relative to the folder and in the order of their names. */
  match(pattern: string, folder: string): string[];
  /** Undefined while all is as it was read. Otherwise a text that stays the same until it changes again. */
  change(): string | undefined;
}

function matchFiles(pattern: string, cwd: string): string[] {
  let failure: unknown;
  // The library skips a folder that it may not read, which would silently drop the sources in it.
  function readFolder(...given: Parameters<typeof readdirSync>): unknown {
    try {
      return readdirSync(...given);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ENOENT') failure = error;
      throw error;
    }
  }
  const fs = { readdirSync: readFolder as typeof readdirSync };
  const files = globSync(pattern, { cwd, expandDirectories: false, fs });
  if (failure) throw failure;
  return files.sort();
}

const digestOf = (value: Buffer | string[]): string =>
  createHash('sha256')
    .update(Array.isArray(value) ? JSON.stringify(value) : value)
    .digest('hex');

const codeOf = (error: unknown): string => String((error as NodeJS.ErrnoException).code);

export function configInputs(): ConfigInputs {
  const seen: { read: () => Buffer | string[]; digest: string }[] = [];

  function remember<Value extends Buffer | string[]>(read: () => Value): Value {
    try {
      const value = read();
      seen.push({ read, digest: digestOf(value) });
      return value;
    } catch (error) {
      seen.push({ read, digest: codeOf(error) });
      throw error;
    }
  }

  return {
    readText: (file) => new TextDecoder('utf-8', { fatal: true }).decode(remember(() => readFileSync(file))),
    match: (pattern, folder) => remember(() => matchFiles(pattern, folder)),
    change() {
      const digests = seen.map(({ read }) => {
        try {
          return digestOf(read());
        } catch (error) {
          return codeOf(error);
        }
      });
      return digests.every((digest, index) => digest === seen[index]?.digest) ? undefined : digests.join();
    },
  };
}
