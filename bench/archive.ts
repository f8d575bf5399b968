import postgres from 'postgres';
import { sourceSettings } from '@/contract/config/source';
import { day, hour } from '@/contract/duration';
import { indexOf } from '@/core/archive/chunk-index';
import { searchableTexts, sha256Of, termsOf } from '@/core/archive/chunks';
import { packRecord } from '@/core/operations/batches/batch-records';
import { createOrders, sentDaysAgo } from '@/test/support/orders';
import { packImages } from '@/test/support/pack-images';
import { startConsole } from './console';
import { connectTo, sentDays } from './reference-table';
import { report } from './report';

/** About what a purge of the reference table puts into one chunk. */
const rowsPerChunk = 5000;
const start = Date.parse('2024-01-01T00:00:00Z');
const types = ['OrderPlaced', 'OrderPaid', 'OrderShipped'];

const instant = (time) => new Date(time).toISOString().replace('Z', '000Z');
const sentAt = (n, rows) => start + Math.floor((n / rows) * sentDays * day);

/** A sent row like those of the reference table. */
function imageOf(n, rows) {
  const [id, aggregate, type] = [String(n + 2), String(n >> 2), types[n % 3]];
  const messageId = `00000000-0000-4000-8000-${id.padStart(12, '0')}`;
  const createdAt = instant(sentAt(n, rows));
  const stored = createdAt.replace('T', ' ').replace(/\.?0*Z/, '+00');
  const row = {
    id,
    message_id: messageId,
    aggregate_id: aggregate,
    event_type: type,
    payload: `{"orderId":${aggregate},"total":${n % 9999}.50,"reference":"${messageId}","note":"${'x'.repeat(110)}"}`,
    headers: null,
    occurred_at: stored,
    published_at: stored,
    status: 'sent',
    attempt_count: '1',
    last_error: null,
    next_attempt_at: stored,
  };
  return { id, messageId, aggregate, type, createdAt, row };
}

/** Adds chunks to a real purge, packed and indexed by the console's own code. Purging so many rows would take minutes. */
async function buildArchive(store, settings, operationId, rows) {
  const record = await packRecord({ rows: [], positions: [] });
  for (let first = 0; first < rows; first += rowsPerChunk) {
    const images = Array.from({ length: Math.min(rowsPerChunk, rows - first) }, (_, n) =>
      imageOf(first + n, rows),
    );
    const data = Buffer.concat(await packImages(images));
    const index = indexOf(
      settings,
      images.map((image) => ({ ...image, finishedAt: image.createdAt })),
      true,
    );
    await store`
      with batch as (insert into batches (operation_id, status, row_count, record, created_at)
        values (${operationId}, 'applied', ${images.length}, ${record}, now()) returning id)
      insert into archive_chunks (batch_id, sha256, bytes, terms, data, index)
      select id, ${sha256Of([data])}, ${data.length}, ${termsOf(images.flatMap(searchableTexts))}, ${data}, ${JSON.stringify(index)}::text::jsonb
      from batch`;
  }
}

/** A filter for this much time from the middle of the archive, and how many rows it must find. */
function spanOf(length, rows) {
  const from = start + (sentDays / 2) * day;
  let count = 0;
  for (let n = 0; n < rows; n += 1)
    count += Number(sentAt(n, rows) >= from && sentAt(n, rows) < from + length);
  return { q: `sent:>=${instant(from)} sent:<${instant(from + length)}`, count };
}

function requireCount(found, { q, count }) {
  if (found !== count) throw new Error(`${q} found ${found} rows instead of ${count}.`);
}

async function measure(server, rows) {
  const orders = await createOrders({ approval: { approvers: 0 } });
  await orders.add(1, sentDaysAgo(9));
  const app = await startConsole({ orders: orders.source });
  const [admin, store] = [connectTo(server, 'postgres'), postgres(app.store, { max: 1 })];
  try {
    const purge = await app.run(await app.dryRun({ kind: 'purge', select: { olderThan: '7d' } }));
    await buildArchive(store, sourceSettings.parse(orders.source), purge.id, rows);
    const [{ chunks }] = await store`select count(*)::int as chunks from archive_chunks`;

    const [oneHour, oneDay] = [spanOf(hour, rows), spanOf(day, rows)];
    const resend = ({ q }) => app.dryRun({ kind: 'replay', select: { state: 'sent', archived: true, q } });
    /** Counted by the store, and not by the console. */
    async function chunksReadBy(work) {
      await admin`select pg_stat_statements_reset()`;
      await work();
      const [{ read }] = await admin`
        select sum(calls)::int as read from pg_stat_statements where query like 'select substring(%archive_chunks%'`;
      return read;
    }
    const bySearch = await chunksReadBy(async () => {
      let found = 0;
      for (let cursor; cursor !== null;) {
        const query = new URLSearchParams({ q: oneHour.q, limit: '1000', ...(cursor && { cursor }) });
        const page = await app.call('GET', `/sources/orders/archives/messages?${query}`);
        found += page.items.length;
        cursor = page.nextCursor;
      }
      requireCount(found, oneHour);
    });
    let previewed;
    const byDryRun = await chunksReadBy(async () => (previewed = await resend(oneHour)));
    requireCount((await resend(oneDay)).counts.selected, oneDay);
    requireCount((await app.run(previewed)).counts.applied, oneHour);
    return { chunks, bySearch, byDryRun, peak: app.peakMegabytes() };
  } finally {
    await Promise.all([app.stop(), store.end()]);
  }
}

export async function benchArchive(server, rows) {
  const { chunks, bySearch, byDryRun, peak } = await measure(server, rows);
  const archive = `an archive of ${rows.toLocaleString('en-US')} rows`;
  report(`Reads to list one hour of ${archive}, beside all`, 'chunks', bySearch, chunks, { atMost: 0.05 });
  report('Reads for the dry run of its resend, beside all', 'chunks', byDryRun, chunks, { atMost: 0.05 });
  report('Peak memory, beside 300 MB', 'MB', peak, 300, { atMost: 1 });
  const tenth = await measure(server, rows / 10);
  report('Peak memory, beside that at a tenth of the rows', 'MB', peak, tenth.peak, { atMost: 1.3 });
}
