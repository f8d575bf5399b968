import { once } from 'node:events';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { createOrders } from '@/test/support/orders';
import { freePort } from '@/test/support/server';
import { startConsole } from './console';
import { race, report } from './report';

const ageOfOldest = ({ items }) =>
  Math.max(
    ...items
      .filter(({ name }) => name.startsWith('healthy'))
      .map(({ sampledAt }) => (Date.now() - Date.parse(sampledAt)) / 1000),
  );

export async function benchManySources() {
  const { source, add } = await createOrders();
  await add(1000);
  const silent = createServer((socket) => socket.on('error', () => {}))
    .listen(0, '127.0.0.1')
    .unref();
  await once(silent, 'listening');
  const at = (port) => ({ ...source, url: `postgres://nobody@127.0.0.1:${port}/outbox` });
  const group = (name, count, settings) =>
    Array.from({ length: count }, (_, index) => [`${name}-${index}`, settings]);
  const sources = [
    ...group('healthy', 90, source),
    ...group('down', 5, at(await freePort())),
    ...group('hanging', 5, at(silent.address().port)),
  ];

  const apps = [await startConsole(Object.fromEntries(sources)), await startConsole({ healthy: source })];
  try {
    for (const app of apps)
      await app.until('/sources', ({ items }) => items.every(({ sampledAt }) => sampledAt), 1000);
    const [hundred, one] = await race(51, ...apps.map((app) => () => app.call('GET', '/sources')));
    report('The overview of 100 sources, 10 down or hanging, beside 1', 'ms', hundred, one, { atMost: 3 });
    const ages = [];
    for (let look = 0; look < 15; look += 1)
      ages.push(ageOfOldest(await sleep(1000).then(() => apps[0].call('GET', '/sources'))));
    report('The oldest reading of a healthy one, beside the interval', 's', Math.max(...ages), 5, {
      atMost: 2,
    });
  } finally {
    await Promise.all(apps.map((app) => app.stop()));
  }
}
