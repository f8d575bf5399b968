import { pino } from 'pino';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { roles } from '@/contract/roles';
import { insertUser } from '@/core/access/users';
import { parseConfig } from '@/server/config/load-config';
import { openContext } from '@/server/open-context';
import { createStore } from './database';

/**
 * The core on a store of its own, in this process, closed when the test ends. It has a context for each role and
 * one for the system. `advance` moves their clock, and `run` starts a background loop.
 */
export async function createContexts(sources, settings = {}) {
  const storeDatabase = await createStore();
  let offsetMs = 0;
  const cleanUps = [];
  onTestFinished(async () => {
    for (const cleanUp of cleanUps.reverse()) await cleanUp();
  });

  /** A further replica on the same store, or the same one restarted with other sources or settings. */
  async function replica(replicaSources = sources, replicaSettings = {}) {
    const file = {
      store: storeDatabase.url,
      secret: 'a secret for tests only',
      // So that a source's own `sampling.budget` decides.
      serverBudget: 1,
      ...settings,
      ...replicaSettings,
      sources: replicaSources,
    };
    const place = { dataDir: '', host: '127.0.0.1', port: 3000 };
    const { context, close } = await openContext(parseConfig(stringify(file), 'test.yaml'), place, 'test');
    cleanUps.push(close);
    const log = pino({ level: process.env.LOG_LEVEL ?? 'error' });
    return { ...context, log, now: () => new Date(Date.now() + offsetMs) };
  }

  const system = await replica();
  async function person(role, email = `${role}@example.com`) {
    const { id } = await insertUser(system, email, role);
    return { ...system, actor: { type: 'user', id, email, role, via: 'session' } };
  }
  const [viewer, operator, approver, admin] = await Promise.all(roles.map((role) => person(role)));

  function run(loop, context = system) {
    const stopping = new AbortController();
    const running = loop(context, stopping.signal);
    const stop = () => (stopping.abort(), running);
    cleanUps.push(stop);
    return stop;
  }
  /** The same people on a replica with other sources. */
  async function restart(newSources) {
    const next = await replica(newSources);
    const as = ({ actor }) => ({ ...next, actor });
    const people = { viewer: as(viewer), operator: as(operator), approver: as(approver), admin: as(admin) };
    return { ...people, system: next, run: (loop) => run(loop, next) };
  }
  const advance = (milliseconds) => (offsetMs += milliseconds);
  return {
    system,
    viewer,
    operator,
    approver,
    admin,
    person,
    replica,
    restart,
    run,
    advance,
    storeSql: storeDatabase.sql,
  };
}
