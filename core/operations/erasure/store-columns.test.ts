import { expect, test } from 'vitest';
import { createContexts } from '@/test/support/context';

/** For each column of the store that can hold text: what an erasure does about it. `*` is for a table that is treated as a whole. */
const decisions = {
  'it is rewritten, marked or deleted where it has the person': {
    alerts: 'condition',
    archive_chunks: 'data terms index',
    audit_texts: 'field value',
    finding_periods: 'finding',
    gathered_rows: 'row',
    health_readings: 'source summary detail memory',
    idempotency_keys: 'answer',
    notices: 'notice problem',
    operation_rows: 'aggregate skip_reason outcome_detail',
    operations:
      'selection change erasure_secrets status_reason preview totals reason approvals broken_glass review',
    policies: 'reading',
    receiver_failures: 'answer',
    reconciliations: 'result problem',
    resolved_alerts: 'condition',
    silences: 'reason',
    unconsumed_messages: 'message_id',
  },
  'it is a cache, and is emptied': { cause_readings: '*', reports: '*' },
  'it stays, and the certificate says so': {
    audit_entries: 'reason detail',
    batches: 'record',
    gathered_rows: 'id',
    holds: 'filter reason',
    operation_rows: 'id new_id',
    operations: 'sweep',
    unconsumed_messages: 'id',
  },
  "it is about the console's own users": {
    accounts: '*',
    audit_entries: 'actor',
    holds: 'placed_by',
    idempotency_keys: 'user_id key',
    invitations: '*',
    operations: 'requester_id requested_by',
    policies: 'approved_by',
    sessions: '*',
    sign_in_attempts: '*',
    silences: 'by',
    tokens: '*',
    users: '*',
    verifications: '*',
  },
  'it holds hashes, codes, counts, or names from the config and the catalog': {
    alerts: 'key told',
    archive_chunks: 'sha256 object_name',
    audit_entries: 'action source source_id mac',
    audit_head: 'link secret_fingerprint',
    auto_replay_counts: 'source message',
    batches: 'status chunk_problem',
    bucket_objects: 'name',
    expiry_failures: 'source message',
    finding_periods: 'source',
    gathered_rows: 'message sort_key',
    health_history: 'source',
    holds: 'source place columns released_settings',
    idempotency_keys: 'request_hash',
    leases: 'name holder',
    notices: 'receiver',
    operation_rows: 'version message status outcome inbox_answers',
    operations: `speed checked_columns source kind state erasure mapping_hash address_hash connection_hash incarnation source_event store_identity
      policy_hash archive_progress footprint status stop column_problems expired_besides`,
    policies: 'source name hash connection_hash incarnation shard_incarnations',
    read_requests: 'source',
    receiver_failures: 'receiver problem',
    reconciliations: 'source kind name hash',
    replica_configs: 'id state',
    replicas: 'id bindings',
    resolved_alerts: 'source',
    setting_hashes: 'source hashes',
    silences: 'source rule',
    sources: 'id name former_names group_id member place',
    unconsumed_messages: 'source inbox type sent_at',
  },
};

test('every column of the store that can hold text has a decision on what an erasure does about it', async () => {
  const { storeSql } = await createContexts({});
  const columns = await storeSql`
    select table_name, column_name from information_schema.columns
    where table_schema = 'public' and udt_name ~ '^_?(text|varchar|json|jsonb|bytea)$' order by 1, 2`.values();
  const isDecided = ([table, column]) =>
    Object.values(decisions).some(
      (tables) => tables[table] === '*' || tables[table]?.split(/\s+/).includes(column),
    );
  expect(columns.length).toBeGreaterThan(100);
  expect(columns.filter((column) => !isDecided(column)).map((column) => column.join('.'))).toEqual([]);
});
