import { EventEmitter } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { destination, levels, type Logger, pino, stdTimeFunctions } from 'pino';
import type { Config } from '@/contract/config/config';
import { ConsoleError } from '@/contract/errors';
import { newSecret } from '@/core/access/secrets';
import { previewRecords } from '@/core/config/preview-records';
import type { Context } from '@/core/context';
import { storedRecords } from '@/core/sources/register-sources';
import { renameSources } from '@/core/sources/rename-sources';
import { openPrivatePostgres, privatePostgresFolder } from '@/db/private-postgres/private-postgres';
import { openStore } from '@/db/store';
import type { StoreUse } from '@/db/store-client';
import { builtBasePath } from './base-path';
import { findingProviders } from './finding-providers';
import { newRegistry } from './open-sources';

export interface Place {
  dataDir: string;
  host: string;
  port: number;
}

export interface OpenContext {
  context: Context;
  close(): Promise<void>;
}

export const privateStoreName = 'outbox_console';

function secretIn(dataDir: string): string {
  const file = path.join(dataDir, 'secret');
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  if (!existsSync(file)) writeFileSync(file, newSecret(), { mode: 0o600, flag: 'wx', flush: true });
  return readFileSync(file, 'utf8').trim();
}

function listeningUrl({ host, port }: Place): string {
  const reachable = host === '0.0.0.0' || host === '::' ? 'localhost' : host;
  return `http://${reachable.includes(':') ? `[${reachable}]` : reachable}:${port}${builtBasePath()}`;
}

/** JSON lines on standard error: standard output is for what a command prints. */
function openLog(): Logger {
  const level = process.env.LOG_LEVEL?.toLowerCase() || 'info';
  const known = [...Object.keys(levels.values), 'silent'];
  if (!known.includes(level))
    throw new ConsoleError('invalid-input', `LOG_LEVEL must be one of ${known.join(', ')}.`);
  return pino(
    {
      level,
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
    },
    destination({ dest: 2, sync: true }),
  );
}

async function openStoreOf(config: Config, dataDir: string, use: StoreUse): ReturnType<typeof openStore> {
  if (config.store) return openStore(config.store, config.takeoverAfter, use);
  const postgres = await openPrivatePostgres(dataDir);
  try {
    const opened = await openStore(await postgres.database(privateStoreName), config.takeoverAfter, use);
    return { ...opened, close: () => opened.close().finally(() => postgres.release()) };
  } catch (error) {
    await postgres.release();
    throw error;
  }
}

async function open(config: Config, place: Place, part: string, use: StoreUse): Promise<OpenContext> {
  const log = openLog();
  const secret = config.secret ?? secretIn(place.dataDir);
  const { store, monitor, close: closeStore } = await openStoreOf(config, place.dataDir, use);
  let close = closeStore;
  try {
    const records = use === 'read' ? await previewRecords({ store }, config) : storedRecords(store);
    const registry = newRegistry(records, () => config.maxConnections);
    close = () => registry.close().finally(closeStore);
    const context: Context = {
      config,
      store,
      storeMonitor: monitor,
      sources: registry.sources,
      groups: registry.groups,
      registry,
      secret,
      publicUrl: (config.publicUrl ?? listeningUrl(place)).replace(/\/+$/, ''),
      replica: crypto.randomUUID(),
      causesInProgress: new Map(),
      runnerWakeUps: new EventEmitter(),
      findingProviders,
      log,
      now: () => new Date(),
      actor: { type: 'system', part },
    };
    if (use === 'write') await renameSources(context);
    await registry.replace(config.sources);
    return { context, close };
  } catch (error) {
    await close();
    throw error;
  }
}

/** Opens and migrates the store. `part` names the process in the audit log. */
export function openContext(config: Config, place: Place, part: string): Promise<OpenContext> {
  return open(config, place, part, 'write');
}

/** The context that this config would have, with nothing migrated, renamed or registered. */
export async function openPreview(config: Config, place: Place): Promise<OpenContext> {
  for (const [setting, kept] of [
    ['store', privatePostgresFolder(place.dataDir)],
    ['secret', path.join(place.dataDir, 'secret')],
  ] as const)
    if (config[setting] === undefined && !existsSync(kept))
      throw new ConsoleError(
        'invalid-input',
        `The config has no \`${setting}\`, and ${place.dataDir} has none either. Give the console's own --data-dir.`,
      );
  return open(config, place, 'cli', 'read');
}
