import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { parseConfig } from '@/server/config/load-config';
import { combinationsOf } from '@/test/presets/parameters';
import { wasPresetRun } from './evidence';
import { allPresets } from './preset';

const url = 'postgres://console@127.0.0.1/shop';
const settingsOf = (source) =>
  parseConfig(stringify({ sources: { a: { url, ...source } } }), 'f.yaml').sources.a;

test.for([...allPresets()])('%s gives a sound source for any parameters', ([name, preset]) => {
  for (const parameters of combinationsOf(preset.parameters)) {
    const settings = settingsOf({ preset: name, with: parameters, table: preset.table ? undefined : 'box' });
    expect(JSON.stringify(settings)).not.toContain('{{');
    expect(settings.replay ?? settings.unavailable.replay).toBeDefined();
    const saysOnlyRead = settings.warnings.replay.some((text) => text.includes('has not been run'));
    expect(saysOnlyRead).toBe(!wasPresetRun(settings));
  }
});

describe('parameters', () => {
  test('are quoted for the place that they go to', () => {
    const queue = "a'b\\c {{schema}}";
    expect(
      settingsOf({ preset: 'pg-boss', with: { queue, schema: 'Job "s"', keepFor: '2h' } }),
    ).toMatchObject({
      table: '"Job ""s"""."job"',
      where: "name = E'a''b\\\\c {{schema}}'",
      replay: { set: expect.arrayContaining([expect.stringContaining("interval '7200 seconds'")]) },
    });
    expect(settingsOf({ preset: 'symfony-messenger', with: { queue } }).replay.notify).toEqual({
      channel: 'messenger_messages',
      payload: queue,
    });
  });

  test('can come from the environment', () => {
    const text = `sources: { a: { url: '${url}', preset: cap, with: { maxRetries: '\${LIMIT}' } } }`;
    expect(parseConfig(text, 'f.yaml', { LIMIT: '5' }).sources.a.states.dead).toContain('"Retries" >= 5');
  });

  test("the library's other tables are looked for beside the source's own", () => {
    const deadTableOf = (source) => settingsOf({ preset: 'nestjs-outbox', ...source }).states.dead.table;
    expect(deadTableOf({ table: '"My.App".outbox' })).toBe('"My.App"."outbox_dead_letters"');
    expect(deadTableOf({ table: 'APP.outbox' })).toBe('"app"."outbox_dead_letters"');
    expect(settingsOf({ preset: 'brighter', table: 'box', with: { schema: 'app' } }).table).toBe('"app".box');
    expect(settingsOf({ preset: 'cap', table: 'received' }).table).toBe('"cap".received');
    expect(settingsOf({ preset: 'cap', with: null }).table).toBe('"cap"."published"');
  });
});

describe('a source overrides its preset', () => {
  test('field by field, and null removes one', () => {
    const { columns, states } = settingsOf({
      preset: 'namastack',
      columns: { type: 'handler_id', headers: null },
      states: { sent: null },
    });
    expect(columns).toMatchObject({ type: 'handler_id', payload: 'payload' });
    expect(columns).not.toHaveProperty('headers');
    expect(Object.keys(states)).toEqual(['pending', 'dead']);
  });

  test("with an action that takes the place of the preset's", () => {
    const { replay } = settingsOf({
      preset: 'graphile-worker',
      replay: { set: ['attempts = 0'], from: { inFlight: { set: ['locked_at = null'] } } },
    });
    expect(replay).toMatchObject({ set: ['attempts = 0'], notify: { channel: 'jobs:insert' } });
    expect(replay).not.toHaveProperty('call');
    expect(replay.from.inFlight).toEqual({ set: ['locked_at = null'] });
  });

  test('and what it maps is no longer called unavailable', () => {
    const { unavailable } = settingsOf({
      preset: 'nservicebus',
      table: 'box',
      columns: { createdAt: 'written' },
      replay: { set: ['x = 1'] },
      unavailable: { purge: null },
    });
    expect(Object.keys(unavailable)).toEqual(['dead', 'discard']);
  });

  test("but adds to the library's warnings", () => {
    const { replay } = settingsOf({ preset: 'pg-boss', warnings: { replay: ['Tell billing.'] } }).warnings;
    expect(replay).toEqual([...settingsOf({ preset: 'pg-boss' }).warnings.replay, 'Tell billing.']);
  });
});

test.for([
  [
    { preset: 'pgboss' },
    /^f.yaml:4: sources.a.preset: is not a known preset; expected one of brighter, .*pg-boss/,
  ],
  [{ preset: '../preset' }, /^f.yaml:4: sources.a.preset: is not a known preset/],
  [
    { preset: 'pg-boss', with: { queues: 'a' } },
    /^f.yaml:6: sources.a.with.queues: .*expected one of schema, queue, /,
  ],
  [
    { preset: 'pg-boss', with: { queue: ['a'] } },
    /^f.yaml:6: sources.a.with.queue: expected text: one queue/,
  ],
  [{ preset: 'pg-boss', with: { keepFor: 14 } }, /^f.yaml:6: sources.a.with.keepFor: expected a duration/],
  [{ preset: 'pg-boss', with: 'mail' }, /^f.yaml:5: sources.a.with: expected a map/],
  [
    { preset: 'cap', with: { maxRetries: '1 or true' } },
    /^f.yaml:6: sources.a.with.maxRetries: expected a whole number/,
  ],
  [{ preset: 'eventuate', with: { mode: 'cdc' } }, /^f.yaml:6: sources.a.with.mode: expected polling or wal/],
  [{ preset: 'watermill' }, /^f.yaml:2: sources.a.with.topic: is missing; expected text: the topic/],
  [
    { preset: 'sbmt-outbox' },
    /^f.yaml:2: sources.a.table: is missing; expected the name of your sbmt-outbox table$/,
  ],
  [{ preset: 'cap', columns: { typ: 'x' } }, /^f.yaml:6: sources.a.columns.typ: is not a known setting/],
])('%j is refused, with the line and what was expected', ([source, message]) => {
  expect(() => settingsOf(source)).toThrow(message);
});
