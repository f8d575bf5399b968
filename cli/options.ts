import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import { type Config, configSchema } from '@/contract/config/config';
import { ConsoleError } from '@/contract/errors';
import { loadConfig } from '@/server/config/load-config';
import type { Place } from '@/server/open-context';

export interface CommonOptions {
  config?: string;
  dataDir?: string;
  host: string;
  port: number;
}

export const defaultConfigFile = 'outbox-console.yaml';

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) < 1 || Number(text) > 65_535) {
    throw new InvalidArgumentError('A port is a number from 1 to 65535.');
  }
  return Number(text);
}

export function addCommonOptions(program: Command): Command {
  return program
    .option('--config <file>', `the config file (default: ${defaultConfigFile})`)
    .option(
      '--data-dir <dir>',
      'where the private store and the secret are kept (default: ~/.local/share/outbox-console)',
    )
    .option('--host <host>', 'the address to listen on', '127.0.0.1')
    .option('--port <port>', 'the port to listen on', parsePort, 3000);
}

export function placeOf({ dataDir, host, port }: CommonOptions, defaultFolder = 'outbox-console'): Place {
  const dataHome = process.env.XDG_DATA_HOME || path.join(homedir(), '.local', 'share');
  return { dataDir: path.resolve(dataDir ?? path.join(dataHome, defaultFolder)), host, port };
}

export function hasConfig(options: CommonOptions): boolean {
  return options.config !== undefined || existsSync(defaultConfigFile);
}

export function requireConfigFile(options: CommonOptions): string {
  if (hasConfig(options)) return options.config ?? defaultConfigFile;
  throw new ConsoleError(
    'invalid-input',
    `There is no ${defaultConfigFile} here. Name a config with --config, or write one with \`outbox-console init POSTGRES_URL\`.`,
  );
}

export function requireConfig(options: CommonOptions): Config {
  return loadConfig(requireConfigFile(options));
}

/** For commands that need only the store. Without a config file they use the private store. */
export function configOrDefault(options: CommonOptions): Config {
  return hasConfig(options) ? requireConfig(options) : configSchema.parse({ sources: {} });
}
