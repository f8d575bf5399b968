import { createDatabase } from '@/test/support/database';
import { startConsole } from './console';
import { report } from './report';

const source = {
  table: 'events',
  writable: true,
  allow: ['edit', 'correct', 'erase'],
  approval: { approvers: 0 },
  columns: { createdAt: 'at', type: 'type', aggregate: 'customer', payload: 'payload' },
  states: { pending: "status = 'pending'", dead: "status = 'dead'", sent: "status = 'sent'" },
  replay: { set: "status = 'pending'" },
  purge: { dropPartitions: true },
};

/** An old partition of sent rows, and a new one with a tenth as many dead rows and as many sent ones. */
function tableOf(rows) {
  const insert = (count, at, status) => `
    insert into events (at, status, customer, payload)
    select ${at}, '${status}', 'customer-' || n % 1000,
      ('{"total":' || n || '.50,"currency":"DEM","reference":"' || md5(n::text) || '","note":"${'x'.repeat(110)}"}')::json
    from generate_series(1, ${count}) n;`;
  return `
    create table events (id bigserial, at timestamptz not null default now(), status text not null, customer text,
      type text not null default 'OrderPaid', payload json, primary key (id, at)) partition by range (at);
    create table old partition of events for values from (minvalue) to ('2021-01-01');
    create table new partition of events for values from ('2021-01-01') to (maxvalue);
    create index on events (at, id) where status = 'pending';
    ${insert(rows, "'2020-01-01'::timestamptz + n * interval '1 second'", 'sent')}
    ${insert(rows / 10, 'now()', 'dead')} ${insert(rows / 10, 'now()', 'sent')}
    analyze events`;
}

const change = { patch: [{ op: 'replace', path: '/currency', value: 'EUR' }] };
const repairs = [
  ['an edit', { kind: 'edit', select: { state: 'dead', q: 'type:OrderPaid' }, change }],
  ['a correction', { kind: 'correct', select: { q: 'age:<1d' }, change }],
  ['the drop of a partition', { kind: 'purge', select: { olderThan: '7d' } }],
  ['an erasure', { kind: 'erase', select: { q: 'aggregate:customer-7' } }],
];

/** One process does them in turn, so each peak includes the earlier ones. */
async function measure(rows) {
  const { url, sql } = await createDatabase(tableOf(rows));
  const app = await startConsole({ orders: { url, ...source } });
  try {
    const results = [];
    for (const [, request] of repairs) {
      const { counts, partitions } = await app.run(await app.dryRun(request));
      if (counts.applied === 0 || partitions.some(({ status }) => status !== 'dropped'))
        throw new Error(`The ${request.kind} did not do its work.`);
      results.push({ applied: counts.applied, peak: app.peakMegabytes() });
    }
    return results;
  } finally {
    await Promise.all([app.stop(), sql.end()]);
  }
}

export async function benchRepairs(rows) {
  const [tenth, whole] = [await measure(rows / 50), await measure(rows / 5)];
  for (const [index, [name]] of repairs.entries()) {
    const { applied, peak } = whole[index];
    const work = `Peak memory after ${name} of ${applied.toLocaleString('en-US')} rows, beside that at a tenth`;
    report(work, 'MB', peak, tenth[index].peak, { atMost: 1.3 });
  }
  report('Peak memory, beside 300 MB', 'MB', whole.at(-1).peak, 300, { atMost: 1 });
}
