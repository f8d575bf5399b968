import { execFile } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, describe, expect, test } from 'vitest';
import { discoverSources } from '@/core/attach/discover-sources';
import { findCondaProgram } from '@/scripts/setup/conda-programs.js';
import { createDatabase } from '@/test/support/database';
import { startOperatedConsole } from '@/test/support/operated-console';
import { libraries } from './libraries';

const orders = (...numbers) => numbers.map((number) => `order-${number}`);

/** Runs a command of an application, as applications/commands.js describes it. Returns the orders that it delivered. */
async function run({ file }, { url }, command, ...numbers) {
  const program = file.endsWith('.php') ? 'php' : findCondaProgram('nodejs');
  const script = path.join(import.meta.dirname, 'applications', file);
  const { stdout } = await promisify(execFile)(program, [script, url, command, ...orders(...numbers)], {
    timeout: 60_000,
  }).catch((error) => Promise.reject(new Error(`${error.message}${error.stdout}`)));
  return [...stdout.matchAll(/^delivered (.*)$/gm)].map((line) => line[1]).sort();
}

const databases = {};
let dashboard;
beforeAll(async () => {
  for (const library of libraries) {
    databases[library.name] = await createDatabase();
    await run(library, databases[library.name], 'setup');
  }
  dashboard = await startOperatedConsole(
    Object.fromEntries(
      libraries.map(({ name, source }) => [name, { url: databases[name].url, writable: true, ...source }]),
    ),
  );
  return () => dashboard.stop();
}, 180_000);

async function outcomesOf({ id }) {
  const { outcomes } = await dashboard.get(`/operations/${id}/receipt`);
  return Object.fromEntries(outcomes.map(({ outcome, count }) => [outcome, count]));
}

// The tests of a library run in order, on its one database.
describe.each(libraries)('$name', (library) => {
  const { name, source, failed, cause, receipt } = library;
  const application = (...command) => run(library, databases[name], ...command);
  const work = (...failing) => application('work', ...failing);

  async function rowOf(number, state) {
    const { items } = await dashboard.get(`/sources/${name}/messages?state=${state}`);
    const messages = await Promise.all(
      items.map(({ id }) => dashboard.get(`/sources/${name}/messages/${id}?state=${state}`)),
    );
    return {
      state,
      ids: messages.filter(({ payload }) => payload.includes(orders(number)[0])).map(({ id }) => id),
    };
  }

  test('fails five messages, and the console finds the table and says so', async () => {
    await application('send', 1, 2, 3, 4, 5, 6, 7);
    expect(await work(1, 2, 3, 4, 5)).toEqual(orders(6, 7));
    await application('send', 8, 9);

    const { sources } = await discoverSources(databases[name].url);
    expect(sources.map(({ settings }) => settings)).toEqual([source]);
    await dashboard.expectFigures(name, { pending: 2, [failed]: 5 });
    if (cause)
      expect((await dashboard.get(`/sources/${name}/causes`)).items).toMatchObject([
        { template: expect.stringContaining(cause), count: 5 },
      ]);
    const { checks } = await dashboard.get(`/sources/${name}/doctor`);
    expect(checks.filter(({ severity }) => severity === 'error')).toEqual([]);
  });

  test('delivers each replayed message once, and the receipt claims no more', async () => {
    const replay = await dashboard.operate(name, 'replay', { state: failed });
    expect(replay.counts).toEqual({ selected: 5, applied: 5, skipped: 0, unknown: 0 });
    expect(await work(1)).toEqual(orders(2, 3, 4, 5, 8, 9));
    await expect.poll(() => outcomesOf(replay)).toEqual(receipt);
  });

  test('has not lost the message that failed again', async () => {
    await dashboard.operate(name, 'replay', await rowOf(1, failed));
    expect(await work()).toEqual(orders(1));
    await dashboard.expectFigures(name, { backlog: 0 });
  });

  if (library.file.endsWith('.php'))
    test('delivers a message that a dead worker had claimed, once it is released', async () => {
      await application('send', 10);
      await application('claim');
      expect(await work()).toEqual([]);
      await dashboard.operate(name, 'replay', { state: 'inFlight' });
      expect(await work()).toEqual(orders(10));
    });

  if (name === 'laravel')
    test('runs a replayed job whose retryUntil had passed', async () => {
      await application('send-expired', 11);
      expect(await work()).toEqual([]);
      await dashboard.operate(name, 'replay', { state: 'dead' });
      expect(await work()).toEqual(orders(11));
    });

  if (name === 'pgmq' || name === 'pg-boss')
    test('delivers a sent message again', async () => {
      const resend = await dashboard.operate(name, 'replay', await rowOf(7, 'sent'));
      expect(await work()).toEqual(orders(7));
      await expect.poll(() => outcomesOf(resend)).toEqual({ delivered: 1 });
    });
});
