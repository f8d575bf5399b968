import { randomUUID } from 'node:crypto';
import pg from 'pg';
import {
  applyDefaultPollingListenerConfigValues,
  DatabaseSetup,
  getDisabledLogger,
  initializeMessageStorage,
  initializePollingMessageListener,
  initializeReplicationMessageListener,
  runMessageCleanupOnce,
} from 'pg-transactional-outbox';

const setup = {
  outboxOrInbox: 'outbox',
  schema: 'public',
  table: 'outbox',
  listenerRole: 'current_user',
  publication: 'orders',
  replicationSlot: 'orders',
  nextMessagesName: 'next_outbox_messages',
};
const settings = {
  dbSchema: setup.schema,
  dbTable: setup.table,
  maxAttempts: 2,
  enableMaxAttemptsProtection: true,
  maxPoisonousAttempts: 2,
  enablePoisonousMessageProtection: true,
  dbPublication: setup.publication,
  dbReplicationSlot: setup.replicationSlot,
  restartDelayInMs: 20,
  restartDelaySlotInUseInMs: 100,
  nextMessagesFunctionName: setup.nextMessagesName,
  nextMessagesPollingIntervalInMs: 50,
  nextMessagesLockInMs: 1000,
};
const modes = {
  polling: {
    listen: initializePollingMessageListener,
    ddl: [DatabaseSetup.createPollingFunction(setup), DatabaseSetup.setupPollingIndexes(setup)],
  },
  wal: {
    listen: initializeReplicationMessageListener,
    ddl: [DatabaseSetup.setupReplicationCore(setup), DatabaseSetup.setupReplicationSlot(setup)],
  },
};

export const pgTransactionalOutbox = (mode) =>
  async function start({ url, sql }, handle) {
    for (const ddl of [DatabaseSetup.dropAndCreateTable(setup), ...modes[mode].ddl]) await sql.unsafe(ddl);
    const config = { outboxOrInbox: 'outbox', dbListenerConfig: { connectionString: url }, settings };
    const logger = getDisabledLogger();
    const store = initializeMessageStorage(config, logger);
    const client = new pg.Client(config.dbListenerConfig);
    await client.connect();

    // It counts nothing itself, so its figures are what it has told the handler.
    const states = new Map();
    const handler = {
      async handle({ id, payload }) {
        handle(payload.order);
        states.set(id, 'sent');
      },
      async handleError(_error, { id }, _client, retry) {
        if (!retry) states.set(id, 'dead');
      },
    };
    const countOf = (wanted) => [...states.values()].filter((state) => state === wanted).length;

    return {
      send(order) {
        const id = randomUUID();
        states.set(id, 'backlog');
        const names = { aggregateType: 'Order', aggregateId: String(order), messageType: 'OrderPaid' };
        return store({ id, ...names, segment: String(order), payload: { order } }, client);
      },
      work: async () => modes[mode].listen(config, handler, logger)[0],
      figures: async () => ({ backlog: countOf('backlog'), dead: countOf('dead') }),
      ageDeadRows: () => sql`
        update outbox set created_at = created_at - interval '61 days', abandoned_at = abandoned_at - interval '15 days'
        where abandoned_at is not null`,
      maintain: () => runMessageCleanupOnce(client, applyDefaultPollingListenerConfigValues(config)),
      close: () => client.end(),
    };
  };
