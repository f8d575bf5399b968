import 'reflect-metadata';
import { OutboxModule, TransactionalEventEmitter } from '@fullstackhouse/nestjs-outbox';
import {
  OutboxTransportEventMigrations,
  TypeORMDatabaseDriverFactory,
  TypeOrmOutboxTransportEvent,
} from '@fullstackhouse/nestjs-outbox-typeorm-driver';
import { NestFactory } from '@nestjs/core';
import { setTimeout as sleep } from 'node:timers/promises';
import { DataSource } from 'typeorm';
import { command, handle, orders, url } from './commands.js';

const database = await new DataSource({
  type: 'postgres',
  url,
  entities: [TypeOrmOutboxTransportEvent],
}).initialize();
const name = 'OrderPaid';
const outbox = OutboxModule.registerAsync({
  imports: [],
  useFactory: () => ({
    driverFactory: new TypeORMDatabaseDriverFactory(database),
    events: [
      {
        name,
        listeners: {
          retentionPeriod: 60_000,
          maxExecutionTime: 10_000,
          maxRetries: 2,
          retryStrategy: () => 0,
        },
      },
    ],
    pollingInterval: command === 'work' ? 100 : 3_600_000,
    maxEventsPerPoll: 100,
  }),
});
const application = await NestFactory.createApplicationContext(outbox, {
  logger: false,
  abortOnError: false,
});
const emitter = application.get(TransactionalEventEmitter);
emitter.addListener(name, { getName: () => 'mail', handle: async (event) => handle(event) });

if (command === 'setup')
  for (const Migration of OutboxTransportEventMigrations)
    await new Migration().up(database.createQueryRunner());
if (command === 'send') for (const order of orders) await emitter.emit({ name, order });
if (command === 'work')
  while (await database.manager.existsBy(TypeOrmOutboxTransportEvent, { status: 'pending' })) await sleep(50);
await application.close();
await database.destroy();
