import { setTimeout as sleep } from 'node:timers/promises';
import {
  type Channel,
  type ChannelModel,
  type ConfirmChannel,
  connect,
  type Message as Delivery,
} from 'amqplib';
import type { Message, Payload, Publish } from './outbox';

const timeoutMs = 10_000;

interface Closable {
  close(): Promise<void>;
}

interface Link {
  connection: ChannelModel;
  channel: ConfirmChannel;
}

/** Connects on first use and again after a failure. It never retries a message: that is the relay's job. */
export function rabbitPublisher(url: string, queue: string): Closable & { publish: Publish } {
  let link: Promise<Link> | undefined;

  async function open(): Promise<Link> {
    const connection = await connect(url, { timeout: timeoutMs, noDelay: true });
    // Ignored here, because the same error also fails the affected publishes, which handle it.
    connection.on('error', () => undefined);
    try {
      const channel = (await connection.createConfirmChannel()).on('error', () => undefined);
      // Each unconfirmed message adds a listener for `return`, so there can be many.
      channel.setMaxListeners(0);
      await channel.assertQueue(queue, { durable: true });
      return { connection, channel };
    } catch (error) {
      connection.close().catch(() => undefined);
      throw error;
    }
  }

  async function close(): Promise<void> {
    const closing = link;
    link = undefined;
    await closing?.then(({ connection }) => connection.close()).catch(() => undefined);
  }

  async function publish(message: Message): Promise<void> {
    const used = (link ??= open());
    try {
      await sendConfirmed((await used).channel, queue, message);
    } catch (error) {
      if (link === used) void close();
      throw error;
    }
  }
  return { publish, close };
}

/** Until the broker confirms a message, it may exist only in a socket's buffer. */
function sendConfirmed(
  channel: ConfirmChannel,
  queue: string,
  { id, type, payload }: Message,
): Promise<void> {
  const options = { messageId: id, type, contentType: 'application/json', persistent: true, mandatory: true };
  return new Promise((resolve, reject) => {
    channel.sendToQueue(queue, Buffer.from(JSON.stringify(payload)), options, (error?: Error) =>
      finish(error),
    );
    const timer = setTimeout(() => finish(new Error(`No confirm within ${timeoutMs} ms`)), timeoutMs);
    channel.on('return', onReturn);

    // RabbitMQ confirms even a message that reached no queue, but sends it back in a `return` event first.
    function onReturn({ properties }: Delivery): void {
      if (properties.messageId === id) finish(new Error(`The broker has no queue named ${queue}`));
    }
    function finish(error?: Error): void {
      clearTimeout(timer);
      channel.off('return', onReturn);
      if (error) reject(error);
      else resolve();
    }
  });
}

/** Acknowledges a message only after `handle` has committed, so that a crash brings it back. Reconnects by itself. */
export function rabbitConsumer(
  url: string,
  queue: string,
  handle: (message: Message) => Promise<void>,
): Promise<Closable> {
  async function receive(channel: Channel, delivery: Delivery): Promise<void> {
    const { messageId: id, type } = delivery.properties as { messageId: string; type: string };
    try {
      await handle({ id, type, payload: JSON.parse(delivery.content.toString()) as Payload });
      channel.ack(delivery);
    } catch {
      await sleep(1000);
      channel.nack(delivery);
    }
  }
  async function setup(connection: ChannelModel): Promise<void> {
    const channel = (await connection.createChannel()).on('error', () => undefined);
    await channel.assertQueue(queue, { durable: true });
    // One message at a time, to keep the order in which the relay published them.
    await channel.prefetch(1);
    await channel.consume(queue, (delivery) => {
      // This fails only if the channel has closed, and the broker then delivers the message again.
      if (delivery) receive(channel, delivery).catch(() => undefined);
    });
  }
  const recovery = { setup, initialMaxRetries: 0, maxDelay: 2000 };
  return connect(url, { timeout: timeoutMs, noDelay: true, recovery }).then((connection) =>
    connection.on('error', () => undefined),
  );
}
