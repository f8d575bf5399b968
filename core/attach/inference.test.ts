import { beforeAll, describe, expect, test } from 'vitest';
import { figuresOf, init, sourcesOf } from '@/test/support/attach';
import { createDatabase, fixture } from '@/test/support/database';

// A state that is left out must be unknown. The pattern must match one of the source's assumptions.
const answers = {
  'hand-made.sql': {
    outbox_events: [{ pending: 3, sent: 7, hours: 2 }, /dead count is unknown/],
    'ledger-outbox': [{ pending: 3, inFlight: 1, dead: 2, sent: 4, hours: 2 }],
    'shop-outbox': [{ pending: 2, sent: 8, hours: 2 }, /NOT da_gui .* partial index/],
    OutboxMessage: [{ pending: 2, dead: 3, sent: 5, hours: 2 }, /"createdAt" have no zone.* UTC/],
    event_outbox: [{ pending: 4, dead: 1, hours: 2 }, /delete what it has delivered/],
    integration_outbox: [{}, /integer codes \(0, 1, 2\).* fill in/],
  },
  'framework-habits.sql': {
    'prisma-OutboxEvent': [
      { pending: 1, inFlight: 1, dead: 1, sent: 1, discarded: 0, hours: 2 },
      /'FAILED' is taken to mean dead/,
    ],
    'ef_once-OutboxMessages': [{ pending: 1, dead: 1, sent: 2, hours: 2 }, /try each row once/],
    'ef_flag-Outbox': [{ pending: 1, dead: 2, sent: 1, hours: 2 }, /"Retries" has reached "MaxRetries"/],
    'rails-outbox_entries': [
      { pending: 1, dead: 1, sent: 1, discarded: 1, hours: 2 },
      /failed_at IS NOT NULL are taken to be dead/,
    ],
    'django-billing_outboxmessage': [
      { pending: 2, inFlight: 0, dead: 1, sent: 1, hours: 2 },
      /'failed' is taken to mean retrying/,
    ],
    'laravel-outbox_messages': [{ pending: 2, dead: 1, hours: 2 }, /laravel.failed_outbox_messages/],
    'go_epoch-outbox': [{ pending: 1, dead: 1, sent: 1, hours: 2 }],
    'go_nanos-outbox': [{ pending: 1, sent: 1, hours: 2 }, /dead count is unknown/],
    'gorm-outboxes': [{ pending: 1, dead: 1, sent: 1, hours: 2 }, /soft-deleted/],
    'go_zero_time-outbox': [{ pending: 1, sent: 1, hours: 2 }, /dead count is unknown/],
    'jpa-outboxevent': [{ pending: 1, dead: 1, sent: 1, hours: 2 }, /'STARTED' is taken to mean pending/],
    'jpa_flag-tb_outbox': [{ pending: 1, sent: 1, hours: 2 }, /reg_dt .* from its type alone/],
    'ecto-outbox': [
      { pending: 2, inFlight: 0, dead: 1, sent: 1, hours: 2 },
      /attempt has reached max_attempts/,
    ],
    'limits-outbox': [{ pending: 2, dead: 1, sent: 1, hours: 2 }, /'failed' is taken to mean retrying/],
    'mixed_case-outbox': [{ pending: 4, dead: 1, sent: 1, hours: 2 }, /'on_hold' are in no state/],
    'leases-domain_events': [{ pending: 1, inFlight: 1, dead: 1, sent: 0, hours: 2 }],
    'legend-outbox': [{ pending: 1, dead: 1, sent: 1, hours: 2 }, /column's comment/],
    'german-outbox': [{ pending: 1, hours: 2 }, /'NEU' is taken to mean pending/],
    'french-outbox': [{ pending: 1, sent: 1, hours: 2 }, /envoye_le IS NULL .* partial index/],
    'french_unindexed-outbox': [{}, /envoye_le might/],
    'boolean_status-outbox': [
      { pending: 2, sent: 1, hours: 2 },
      /status IS NOT TRUE are taken to be pending/,
    ],
    'partitioned-outbox': [{ pending: 1, sent: 1, hours: 2 }, /dead count is unknown/],
    'renamed-order_outbox': [{ pending: 1, dead: 1, sent: 1, hours: 2 }, /retrying.* a table of their own/],
    'rare-outbox': [{ pending: 1, dead: 1, sent: 5998, hours: 2 }],
    'all_sent-outbox': [{ pending: 0, sent: 1 }, /any new value is taken to/],
    'empty_checked-outbox': [{ pending: 0, dead: 0, sent: 0 }, /created_at is taken to count milliseconds/],
    'empty_unchecked-outbox': [{}, /status has no values whose meaning is plain/],
    'letters-outbox': [{}, /'F', 'P', 'S'/],
    'app_limit-outbox': [{ pending: 1, sent: 1, hours: 2 }, /attempts >= LIMIT/],
    'two_marks-billing_outbox': [
      { pending: 1, dead: 1, sent: 1, hours: 2 },
      /published_at is taken to mark a row as sent, rather than processed_at/,
    ],
    'outbox-messages': [{ pending: 1, sent: 1, hours: 2 }, /dead count is unknown/],
  },
};

describe.each(Object.entries(answers))('%s', (file, expected) => {
  let printed, sources;
  beforeAll(async () => {
    printed = await init((await createDatabase(fixture(file))).url);
    sources = sourcesOf(printed);
  });

  test('every outbox is found, read-only, and nothing else', () => {
    expect(Object.keys(sources).sort()).toEqual(Object.keys(expected).sort());
    expect(
      Object.values(sources).filter(({ writable, replay, retention }) => writable || replay || retention),
    ).toEqual([]);
  });

  test.each(Object.entries(expected))('%s', async (name, [figures, assumption]) => {
    const source = sources[name];
    expect(await figuresOf(source)).toEqual(figures);
    if (assumption) expect(source.assumptions).toContainEqual(expect.stringMatching(assumption));
    else expect(source.assumptions).toEqual([]);
    for (const state of ['pending', 'dead'].filter(
      (one) => !(one in figures) && ('pending' in figures || one === 'pending'),
    ))
      expect(source.unavailable[state]).toBeTruthy();
  });

  test('no assumption is repeated as a comment', () => {
    const comments = [...printed.matchAll(/^ *## (.*)/gm)].map(([, line]) => line).join(' ');
    for (const sentence of Object.values(sources).flatMap(({ assumptions }) => assumptions))
      expect(comments).not.toContain(sentence);
  });
});

test('the columns of the full shape each find their part', async () => {
  const { url } = await createDatabase(fixture('hand-made.sql'));
  expect(sourcesOf(await init(url, 'ledger.outbox'))['ledger-outbox'].columns).toEqual({
    createdAt: 'occurred_at',
    dueAt: 'next_attempt_at',
    finishedAt: 'published_at',
    leaseUntil: 'lease_until',
    messageId: 'message_id',
    type: 'event_type',
    aggregate: 'aggregate_id',
    aggregateType: 'aggregate_type',
    sequence: 'sequence',
    schemaVersion: 'schema_version',
    attempts: 'attempt_count',
    error: 'last_error',
    payload: 'payload',
  });
});
