import { expect, test } from 'vitest';
import { z } from 'zod';
import { settingsWith } from '@/test/support/triage';
import { bindingOf } from './binding';
import { setValuesOf } from './set-values';

const context = { secret: 'a secret for tests only' };
const elaborate = {
  where: "queue = 'mail'",
  key: 'id',
  columns: { createdAt: { column: 'created', epoch: 'ms' }, type: 'kind' },
  states: { pending: true, dead: { table: 'dead_letters', columns: { error: 'reason' } } },
  relay: { reads: 'cursor' },
  replay: { move: {}, from: { sent: { copy: { set: 'resent = true' } } }, notify: { channel: 'outbox' } },
  retention: { keep: '7d', byType: { b: '1d', a: '2d' }, cron: null },
};
const hashesOf = (overrides) => bindingOf(context, settingsWith(overrides)).versions;

// Stores hold these hashes. If one changes, an upgrade voids every open operation and approved policy.
test('each version makes the hashes that it was released with', () => {
  expect(hashesOf({ retention: { keep: '7d' } })[0]).toEqual({
    mapping: 'a962b982170a02ba7a82950f4659cc30a5674f2b044085eb6ec873e5592bf054',
    policy: '2225d81e23408a930352f1f0309c0e177b6950808812031a0b279ec1c196c0bf',
  });
  expect(hashesOf(elaborate)).toEqual([
    {
      mapping: '163eb1f83b701ca5a5b003a9aa3c1850d9f4c047f6a1d9685a9954501a2f7c24',
      policy: 'ce159d7dd84d577a9f1762f5d426deb66b65fb867e15aa86819289e720e4ef9b',
    },
    {
      mapping: '2:387da99ae81b6fa67fe5825bba40bf7dcc00c20602d7f45765a1ea05e4118cdb',
      policy: '2:64c6b4c7bebcdb0d75c4b18b40ca18f764f6bb16fa3816cb6aeb2f682a14c838',
    },
  ]);
});

test.each([
  { where: "queue = 'other'" },
  { relay: { reads: 'cursor', deletesOnSuccess: true } },
  { replay: undefined },
  { replay: { ...elaborate.replay, move: { omit: ['id'] } } },
  { url: 'postgres://127.0.0.1/other' },
])('%j changes the hashes of every version', (change) => {
  const before = hashesOf(elaborate).flatMap(Object.values);
  for (const hash of hashesOf({ ...elaborate, ...change }).flatMap(Object.values))
    expect(before).not.toContain(hash);
});

test('a new password, a pace and a default that is spelt out change no hash', () => {
  const harmless = { url: 'postgres://app:new@127.0.0.1/unused', pace: { canary: 3 }, timezone: 'UTC' };
  expect(hashesOf({ ...elaborate, ...harmless })).toEqual(hashesOf(elaborate));
});

test('a setting that a release adds counts only once it is set', () => {
  const added = z.boolean().default(false);
  const action = z.union([z.string(), z.object({ set: z.string(), added })]).optional();
  const schema = z.object({ table: z.string(), added, action, group: z.object({ added }).prefault({}) });
  const setValuesIn = (file) => setValuesOf(schema, schema.parse(file));

  const old = { table: 'outbox', action: { set: 'a = 1' } };
  expect(setValuesIn(old)).toEqual(old);
  expect(setValuesIn({ ...old, group: { added: true } })).toEqual({ ...old, group: { added: true } });
});
