import { expect } from 'vitest';
import { firstTokens } from '@/test/support/browser-session';
import { startCommand, writeConfig } from '@/test/support/console-process';
import { createDatabase } from '@/test/support/database';
import { names, outboxes, schema, seed, sourcesAt, startRelay } from './outboxes';
import { startProxy } from './proxy';
import { steps } from './steps';

/** The relay leaves these rows waiting, so that a committed batch keeps a witness. */
const allButWitnesses = 'id % 5 <> 1';

/**
 * The built console with five sources, behind two proxies, with a live relay. A batch has at most a fifth of a second's
 * rows, so by default an operation takes three batches of eight. With `command`, the first replica is that build.
 */
export async function startRig({
  sourceServer,
  storeServer,
  takeoverAfter = '3s',
  rowsPerSecond = 40,
  command,
  moreTables = '',
  moreSources = () => ({}),
} = {}) {
  const [source, store] = await Promise.all([
    createDatabase(schema + moreTables, sourceServer?.url),
    createDatabase('', storeServer?.url),
  ]);
  const proxies = { source: await startProxy(source.url), store: await startProxy(store.url) };
  // A released build does not know `allow` or `maxConnections`.
  const allow = command ? undefined : ['edit', 'correct', 'erase'];
  const { args, file: configFile } = await writeConfig(
    { ...sourcesAt(proxies.source.url, allow), ...moreSources(proxies.source.url) },
    {
      store: proxies.store.url,
      takeoverAfter,
      // A test holds a batch of each source open at once, and each of those takes a connection.
      maxConnections: command ? undefined : 30,
    },
  );
  const replicas = [];
  const isAlive = ({ child }) => child.exitCode === null && child.signalCode === null;

  async function start(options = {}) {
    const replica = await startCommand(['serve', ...args], { env: { LOG_LEVEL: 'warn' }, ...options });
    replicas.push(replica);
    return replica;
  }
  const tokens = await firstTokens(await start({ command }), 'operator');
  const relay = startRelay(source.sql, allButWitnesses);
  const live = () => replicas.filter(isAlive);
  const frozen = new Set();
  const api = (role) =>
    live()
      .findLast((replica) => !frozen.has(replica))
      .api(tokens[role]);

  /** Returns the function that wakes it. */
  function freeze(replica) {
    frozen.add(replica);
    replica.child.kill('SIGSTOP');
    return () => (frozen.delete(replica), replica.child.kill('SIGCONT'));
  }

  /** A request that must succeed, to the newest replica that is awake. */
  async function call(role, method, route, body) {
    const answer = await api(role)(method, route, body);
    expect(answer.status, `${method} ${route}: ${JSON.stringify(answer.body)}`).toBeLessThan(300);
    return answer.body;
  }
  const read = (route) => call('admin', 'GET', route);

  /** Reads the store itself, so that it works while no console does. */
  async function reach(operations, status, timeout = 100_000) {
    const lagging = () => store.sql`
      select id, kind, status, status_reason, applied, skipped, unknown from operations
      where id = any(${operations.map(({ id }) => id)}::uuid[]) and (status <> ${status} or needs_runner)`;
    await expect.poll(async () => [...(await lagging())], { timeout }).toEqual([]);
  }

  /** Fills the tables anew, and returns what a dry run must select and what to add after it. */
  async function fill(rows = 26) {
    const { before, after, selected } = seed(rows);
    await source.sql.unsafe(before);
    return { selected, addMore: () => source.sql.unsafe(after) };
  }

  const startDryRuns = () =>
    Promise.all(
      names.map((name) =>
        call('operator', 'POST', '/operations', {
          source: name,
          kind: outboxes[name].purges ? 'purge' : 'replay',
          select: { olderThan: '7d' },
        }),
      ),
    );

  async function submit(operations, pace = { rowsPerSecond }) {
    await reach(operations, 'previewed');
    for (const { id, source: confirm } of operations)
      await call('operator', 'POST', `/operations/${id}/submit`, {
        reason: 'a test',
        confirm,
        ...pace,
        canary: 0,
      });
  }

  /** An operation on each source, awaiting approval; or several on the same rows. */
  async function prepare({ rows, each = 1 } = {}) {
    const { selected, addMore } = await fill(rows);
    const operations = (await Promise.all(Array.from({ length: each }, startDryRuns))).flat();
    await submit(operations);
    await addMore();
    return operations.map((operation) => ({ ...operation, selected }));
  }

  const decide = (operations, decision) =>
    Promise.all(operations.map(({ id }) => call('admin', 'POST', `/operations/${id}/${decision}`, {})));
  const trap = (step) => proxies[step.on].trap(step);

  /** Approves, lets each operation finish one batch, and holds its second at this step. Returns the trap. */
  async function runTo(operations, stepName) {
    const betweenBatches = trap(steps['it is confirmed']);
    await decide(operations, 'approve');
    await betweenBatches.catches(operations.length);
    betweenBatches.disarm();
    const held = trap(steps[stepName]);
    // Cut, so that the runner starts afresh. It would take the wait for a slow source, and shrink its next batch.
    betweenBatches.cut();
    await held.catches(steps[stepName].alone ? 1 : operations.length);
    return held;
  }

  const kill = () => Promise.all(live().map((replica) => replica.stop('SIGKILL')));

  return {
    source: source.sql,
    store: store.sql,
    urls: { source: source.url, store: store.url },
    configFile,
    tokens,
    relay,
    start,
    live,
    kill,
    freeze,
    api,
    call,
    read,
    reach,
    fill,
    startDryRuns,
    submit,
    prepare,
    decide,
    trap,
    runTo,
    /** Leaves one replica and no operation running, whatever the last test did. */
    async recover({ task }) {
      relay.takes = allButWitnesses;
      if (task.result?.state !== 'fail') return;
      console.error(
        replicas
          .slice(-2)
          .map((replica) => replica.output())
          .join('\n'),
      );
      await kill();
      for (const proxy of Object.values(proxies)) proxy.reset();
      await store.sql`update operations set status = 'cancelled', needs_runner = false where finished_at is null`;
      await start();
    },
    async close() {
      await Promise.all([kill(), relay.stop()]);
      for (const proxy of Object.values(proxies)) proxy.close();
      await Promise.all([source.sql.end(), store.sql.end()]);
    },
  };
}
