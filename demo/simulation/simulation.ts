import { setTimeout as sleep } from 'node:timers/promises';
import postgres, { type Sql } from 'postgres';
import { consume } from '@/demo/consumer';
import type { Publish } from '@/demo/outbox';
import { relayBatch, relayDefaults } from '@/demo/relay';
import { type Service, services } from '@/demo/schema';
import { withFaults } from './faults';
import { type PastReading, pastReadings } from './past-readings';
import { seed } from './seed';
import { seedTenants, serveTenants } from './tenants';
import { seedTracking } from './tracking';
import { ordersPerMinute, poison, serveCustomer } from './traffic';

export interface Switches {
  relayRunning: boolean;
  brokerUp: boolean;
}

export interface Simulation {
  /** The loops read `switches` as they go, so changing one takes effect. */
  services: Map<string, { switches: Switches; poison(): Promise<void> }>;
  pastReadings(service: Service, times: Date[]): Promise<PastReading[]>;
  stop(): Promise<void>;
}

interface Settings {
  databaseUrl: string;
  /** Without it, the relays hand their messages straight to the consumer. */
  rabbitmqUrl?: string;
  onError(error: unknown): void;
}

const queue = 'outbox-console-demo';
/**
 * The pause after each batch. A real relay pauses only when idle, but here a backlog should drain slowly
 * enough to watch.
 */
const relayRestMs = 500;
const tenantsRestMs = 1500;

async function openBroker(sql: Sql, url?: string): Promise<{ publish: Publish; close(): Promise<unknown> }> {
  const handle: Publish = (message) => consume(sql, message);
  if (!url) return { publish: handle, close: () => Promise.resolve() };
  const { rabbitConsumer, rabbitPublisher } = await import('@/demo/rabbitmq');
  const consumer = await rabbitConsumer(url, queue, handle).catch((error: Error) => {
    throw new Error(`RabbitMQ cannot be reached: ${error.message}`);
  });
  const { publish, close } = rabbitPublisher(url, queue);
  return { publish, close: () => Promise.all([close(), consumer.close()]) };
}

/** Seeds the shop if it is new, and runs its customers, relays and consumer. */
export async function startSimulation({ databaseUrl, rabbitmqUrl, onError }: Settings): Promise<Simulation> {
  const sql = postgres(databaseUrl, { max: 4, connection: { application_name: 'demo shop', jit: 'off' } });
  await seed(sql);
  await seedTracking(sql);
  await seedTenants(sql);
  const broker = await openBroker(sql, rabbitmqUrl);
  const stopping = new AbortController();
  const loops: Promise<void>[] = [];

  /** `step` returns how long to rest after it. */
  async function repeat(step: () => Promise<number>): Promise<void> {
    while (!stopping.signal.aborted) {
      const restMs = await step().catch((error) => (onError(error), 5000));
      await sleep(restMs, undefined, { signal: stopping.signal }).catch(() => undefined);
    }
  }

  function startRelay(service: Service): Switches {
    const switches = { relayRunning: service !== 'shipping', brokerUp: true };
    const relay = {
      ...relayDefaults,
      sql,
      service,
      publish: withFaults(broker.publish, () => switches.brokerUp),
    };
    loops.push(
      repeat(async () => {
        if (switches.relayRunning) await relayBatch(relay);
        return relayRestMs;
      }),
    );
    return switches;
  }

  loops.push(repeat(() => serveTenants(sql).then(() => tenantsRestMs)));
  loops.push(repeat(() => serveCustomer(sql).then(() => ((0.5 + Math.random()) * 60_000) / ordersPerMinute)));
  return {
    services: new Map(
      services.map((service) => [
        service,
        { switches: startRelay(service), poison: () => poison(sql, service) },
      ]),
    ),
    pastReadings: (service, times) => pastReadings(sql, service, times),
    async stop() {
      stopping.abort();
      await Promise.all(loops);
      await broker.close();
      await sql.end({ timeout: 2 });
    },
  };
}
