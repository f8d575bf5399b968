import { setTimeout as sleep } from 'node:timers/promises';
import { createOrders, dead, sentDaysAgo } from '@/test/support/orders';
import { startConsole } from './console';
import { millisecondsOf, report } from './report';

/** Records of 100 bytes, each with something to mask. */
const payloadOf = (bytes) => `(select json_agg(line) from (
  select n, md5(n::text) as reference, 'u' || n || '@example.com' as contact from generate_series(100000, ${100_000 + bytes / 100}) n) line)`;

const source = '/sources/orders';
const filters = [
  `${'('.repeat(1000)}a${')'.repeat(1000)}`,
  `payload:${'%_'.repeat(900)}`,
  Array(50).fill('-"a*a*a*b"').join(' '),
];

const works = {
  async 'List, open and search'(app) {
    await app.call('GET', `${source}/messages?state=dead`);
    await app.call('GET', `${source}/causes`);
    for (const id of [1, 3, 4]) await app.call('GET', `${source}/messages/${id}`);
    for (const q of filters) await app.send(`${source}/messages?state=dead&q=${encodeURIComponent(q)}`);
  },
  Download: (app) => app.download(`${source}/messages/1/payload`),
  Export: (app) => app.download(`${source}/message-export?state=dead&format=csv`),
  Replay: async (app) => app.run(await app.dryRun({ kind: 'replay' })),
  async 'Purge, then restore'(app) {
    const { id } = await app.run(await app.dryRun({ kind: 'purge', select: { olderThan: '30d' } }));
    await app.run(await app.dryRun({ kind: 'restore', select: { operation: id } }));
  },
};

/** The longest that another request waits during `work`. */
async function longestWait(app, work) {
  let done = false;
  const working = work(app).finally(() => (done = true));
  let longest = 0;
  for (; !done; await sleep(20))
    longest = Math.max(longest, await millisecondsOf(() => app.call('GET', '/sources')));
  await working;
  return longest;
}

/** A process of its own for each work, so that none inherits another's garbage. */
async function measure(work, payloadBytes) {
  const orders = await createOrders({ approval: { approvers: 0 } });
  await orders.add(1, { ...dead, payload: payloadOf(payloadBytes) });
  await orders.add(1, { ...sentDaysAgo(60), payload: payloadOf(payloadBytes) });
  await orders.add(1, { ...dead, payload: "(repeat('[', 10000) || repeat(']', 10000))::json" });
  await orders.add(1, { ...dead, last_error: "repeat('timeout ', 125000)" });
  const app = await startConsole({ orders: orders.source });
  try {
    await app.until(source, ({ dead }) => dead.quality === 'exact');
    await app.call('GET', '/sources');
    return { waitMs: await longestWait(app, work), megabytes: app.peakMegabytes() };
  } finally {
    await app.stop();
  }
}

export async function benchHostileValues() {
  for (const [name, work] of Object.entries(works)) {
    const [large, small] = [await measure(work, 50e6), await measure(work, 5e6)];
    report(`${name}: memory, a 50 MB payload beside 5 MB`, 'MB', large.megabytes, small.megabytes, {
      atMost: 1.3,
    });
    report('The longest wait of another request', 'ms', large.waitMs, small.waitMs);
  }
}
