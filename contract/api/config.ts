import { z } from 'zod';
import { endpoint } from './endpoint';

/** Names only: a value may be a secret. */
const configChanges = z.object({
  added: z.array(z.string()),
  removed: z.array(z.string()),
  renamed: z.array(z.object({ from: z.string(), to: z.string() })),
  changed: z.array(z.object({ source: z.string(), settings: z.array(z.string()) })),
  /** The settings at the top of the config. */
  settings: z.array(z.string()),
});
export type ConfigChanges = z.infer<typeof configChanges>;

const reload = z.object({
  at: z.string(),
  trigger: z.enum(['signal', 'request', 'watch']),
  /** Null if it was refused. */
  changes: configChanges.nullable(),
  /** Why it was refused, a line for each problem. The earlier config then keeps running. */
  problem: z.string().nullable(),
});
export type Reload = z.infer<typeof reload>;

const configState = z.object({
  /** Its host and port. */
  name: z.string(),
  /** The config file. Null in the demo, and after a start with a URL. */
  file: z.string().nullable(),
  watching: z.boolean(),
  /** Of the running config. Replicas that run the same settings have the same one. */
  version: z.string(),
  loadedAt: z.string(),
  lastReload: reload.nullable(),
});
export type ConfigState = z.infer<typeof configState>;

const replicaConfig = configState.extend({
  id: z.string(),
  /** It has been asked to reload, and has not answered yet. */
  reloading: z.boolean(),
});
export type ReplicaConfig = z.infer<typeof replicaConfig>;

const replicas = z.array(replicaConfig);

export const configEndpoints = {
  getConfigState: endpoint({
    method: 'GET',
    path: '/config',
    access: 'admin',
    allSources: true,
    summary: 'Which config each replica runs, and what became of its last reload',
    input: z.object({}),
    output: z.object({ replicas }),
  }),
  reloadConfig: endpoint({
    method: 'POST',
    path: '/config/reload',
    access: 'admin',
    allSources: true,
    summary: 'Have every replica read its config again. An error names the problems if any refuses it',
    input: z.object({}),
    output: z.object({
      /** False while some replica has not answered. */
      reloaded: z.boolean(),
      replicas,
    }),
  }),
};
