import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { sourceSettings } from '@/contract/config/source';
import { readFrom } from '@/test/support/attach';
import { createDatabase } from '@/test/support/database';
import { proposeRepairs } from './propose-repairs';

const database = createDatabase(`create table outbox (
  id serial primary key, tenant text, status text, code int, tries int not null, cap int, due bigint, "Out At" timestamptz, made timestamptz)`);

async function propose(mapping) {
  const settings = sourceSettings.parse({ url: (await database).url, table: 'outbox', ...mapping });
  const { whyNoReplay, ...proposals } = await readFrom(settings, proposeRepairs);
  return parse(Object.values(proposals).join('\n')) ?? {};
}

test.each([
  [{ pending: 'code = 0', dead: 'code = 2' }, ['code = 0']],
  [{ pending: "STATUS in ('retry', 'it''s and new', 'new') -- or so" }, ["status = 'new'"]],
  [{ pending: "(status = 'failed' and tries < 5) or status = 'pending'" }, ["status = 'pending'"]],
  [{ pending: "(status)::text = ANY (ARRAY['queued'::character varying]::text[])" }, ["status = 'queued'"]],
  [{ pending: '"Out At" is null and (cap is null or tries < cap)' }, ['"Out At" = NULL', 'tries = 0']],
  [{ pending: "tenant in ('a', 'b') and code = 0", dead: "tenant in ('a', 'b') and code = 2" }, ['code = 0']],
  [
    { pending: 'id between 1 and 9 and code = 0', dead: 'id between 1 and 9 and code = 2', sent: 'code = 1' },
    ['code = 0'],
  ],
  [{ pending: "status = $$it's new$$ /* not /* this */ and code = 1 */" }, ["status = 'it''s new'"]],
  [{ pending: 'code = 0 and made <= now() -- due' }, ['code = 0', 'made = now()']],
  [{ pending: "code = 0 and made <= now() - interval '1 hour'" }, undefined],
  [{ pending: "status <> 'sent'" }, undefined],
  [{ pending: "lower(status) = 'pending'" }, undefined],
  [{ pending: "status = 'pending' || tenant" }, undefined],
  [{ dead: "status = 'dead'" }, undefined],
])('a replay for %j', async (states, set) => {
  expect((await propose({ states })).replay?.set).toEqual(set);
});

test('mapped columns are reset in the form that they are stored in', async () => {
  const columns = { attempts: 'tries', dueAt: { column: 'due', epoch: 'ms' }, finishedAt: '"Out At"' };
  const states = { pending: 'code = 0', sent: 'code = 1', dead: 'code = 2', discarded: 'code = 3' };
  expect(await propose({ columns, states })).toEqual({
    replay: {
      set: ['code = 0', 'tries = 0', 'due = floor(extract(epoch from now()) * 1000)', '"Out At" = NULL'],
    },
    discard: { set: ['code = 3'] },
    retention: { keep: '30d', cron: '0 3 * * *', timezone: 'UTC' },
  });
});

test('a relay that reads the WAL gets no UPDATE, and one that keeps a cursor no replay', async () => {
  const states = { pending: 'code = 0', dead: 'code = 2' };
  expect(await propose({ states, relay: { reads: 'wal' } })).toEqual({
    replay: { move: { values: ['code = 0'] } },
  });
  expect(await propose({ states, relay: { reads: 'cursor' } })).toEqual({});
});

test('retention needs sent rows and a time to go by', async () => {
  expect((await propose({ states: { sent: 'code = 1' } })).retention).toBeUndefined();
  expect(
    (await propose({ states: { sent: 'code = 1' }, columns: { createdAt: 'made' } })).retention,
  ).toBeDefined();
});
