import { expect, test } from 'vitest';
import { startSilence } from '@/core/alerts/start-silence';
import { listAudit } from '@/core/audit/list-audit';
import { verifyAudit } from '@/core/audit/verify-audit';
import { onceForKey } from '@/core/idempotency';
import { cancelOperation } from '@/core/operations/decisions/cancel-operation';
import { getOperation } from '@/core/operations/get-operation';
import { downloadReceipt } from '@/core/operations/receipt/download-receipt';
import { getDrift } from '@/core/operations/receipt/get-drift';
import { getReceipt } from '@/core/operations/receipt/get-receipt';
import { startOperation } from '@/core/operations/start-operation';
import { listArchives } from '@/core/retention/archives/list-archives';
import { verifyArchives } from '@/core/retention/archives/verify-archives';
import { placeHold } from '@/core/retention/place-hold';
import { exportMessages } from '@/core/triage/export-messages';
import { listCauses } from '@/core/triage/list-causes';
import { startBucket } from '@/test/support/bucket';
import { createContexts } from '@/test/support/context';
import { searchDump } from '@/test/support/dump';
import { watchSource } from '@/test/support/health';
import {
  approve,
  attachOrders,
  awaitOperation,
  dryRun,
  runOperation,
  textOf,
} from '@/test/support/operations';
import { createOrders, dead, ordersMapping, sentDaysAgo } from '@/test/support/orders';

const allow = ['edit', 'erase'];
const payloadOf = (name, email) =>
  `('{"customer": {"name": "' || ${name} || '", "email": "' || ${email} || '"},  "total": 1.10, "currency": "EUR"}')::json`;
const zofia = {
  aggregate_id: "'cust-quillfeather'",
  payload: payloadOf("'Zofia Quillfeather'", "'zq77@example.org'"),
};
const others = {
  aggregate_id: "'cust-' || n",
  payload: payloadOf("'Buyer' || n", "'buyer' || n || '@example.org'"),
};
const hers = /zofia|quillfeather|zq77/i;
const byEmail = { kind: 'erase', select: { q: 'payload.customer.email:zq77@example.org' } };
const nothing = {
  rows: 0,
  copies: 0,
  heldRows: 0,
  heldCopies: 0,
  holds: 0,
  unreadChunks: 0,
  releasedAuditEntries: 0,
};

const rowsOf = ({ orders }, condition = 'true') =>
  orders.sql.unsafe(`select outbox::text as row from outbox where ${condition} order by id`);
const certificateOf = async ({ viewer }, { id }) => (await getReceipt(viewer, { id })).certificate;
const searchStore = (app, bucket) => searchDump(app.system.config.store, hers, bucket?.objects.values());
const placesOf = (lines) =>
  [...new Set(lines.map((line) => line.split(':')[0].replace('public.', '')))].sort();
const start = ({ operator }, request) => startOperation(operator, { source: 'orders', ...request });

test.each(['the store', 'a bucket'])(
  'with the archive in %s, no dump has the person after an erasure, and the other rows are restored exactly',
  async (where) => {
    const bucket = where === 'a bucket' ? await startBucket() : undefined;
    const app = await attachOrders({ allow }, bucket?.settings);
    const { orders, operator, viewer, admin, storeSql } = app;
    await orders.add(3, { ...zofia, ...sentDaysAgo(9) });
    await orders.add(150, { ...others, ...sentDaysAgo(9) });
    await orders.add(2, { ...zofia, ...dead, last_error: "'No account for Zofia Quillfeather'" });
    for (const status of ['pending', 'processing', 'sent', 'discarded', 'unheard-of'])
      await orders.add(1, { ...zofia, status: `'${status}'` });
    await orders.add(5, { ...others, ...dead });
    const before = await rowsOf(app, "aggregate_id <> 'cust-quillfeather'");

    const purge = await runOperation(
      app,
      { kind: 'purge', select: { olderThan: '7d' } },
      { reason: 'Weekly, in EUR' },
    );
    const patch = [{ op: 'add', path: '/note', value: 'Call Ms Quillfeather' }];
    await runOperation(
      app,
      { kind: 'edit', select: { ids: ['154'] }, change: { patch } },
      { reason: 'Zofia Quillfeather rang' },
    );
    const open = await dryRun(app, {
      kind: 'discard',
      select: { q: 'payload.customer.name:"Zofia Quillfeather"' },
    });
    const unrelated = await dryRun(app, { kind: 'discard', select: { q: 'error:timeout' } });
    await onceForKey(operator, 'a key', {}, async () => open);
    await listCauses(viewer, { name: 'orders', state: 'dead' });
    await textOf(await exportMessages(admin, { name: 'orders', q: 'aggregate:cust-quillfeather' }));
    await startSilence(operator, { name: 'orders', for: '1h', reason: 'Until Zofia Quillfeather is mended' });
    const notice = JSON.stringify({ title: 'Stuck', message: 'No account for Zofia Quillfeather' });
    await storeSql`insert into alerts (key, condition, since) values ('a', ${notice}::text::jsonb, now())`;
    await storeSql`insert into notices (receiver, notice, due_at) values ('a', ${notice}::text::jsonb, now())`;
    await storeSql`insert into gathered_rows values (gen_random_uuid(), '1', null, '', '{"aggregate": "cust-quillfeather"}', now())`;
    await storeSql`insert into health_readings values ('orders', now(), ${notice}::text::json, '{}', '{}')`;
    await storeSql`insert into reconciliations values ('orders', 'check', 'a', '', '{"rows": [["Zofia Quillfeather"]]}', null, now(), now())`;
    expect(placesOf(await searchStore(app, bucket))).toEqual(
      [
        'alerts',
        'audit_texts',
        bucket ? 'bucket' : 'archive_chunks',
        'cause_readings',
        'gathered_rows',
        'health_readings',
        'notices',
        'operation_rows',
        'operations',
        'reconciliations',
        'silences',
      ].sort(),
    );

    const previewed = await dryRun(app, byEmail);
    expect(previewed).toMatchObject({
      counts: { selected: 11 },
      select: { q: 'payload.customer.email:[masked]' },
      archive: false,
      preview: { erasure: { rows: 7, copies: 4, chunks: 2 } },
    });
    expect(previewed.preview.erasure.byState).toContainEqual({ label: 'in no state', count: 1 });
    expect(previewed.preview.warnings.map(({ code }) => code)).toEqual(
      expect.arrayContaining(['undelivered', 'cancels-others']),
    );
    expect(JSON.stringify(previewed)).not.toMatch(hers);
    expect((await getOperation(app.approver, previewed)).unmaskedFilter).toBe(byEmail.select.q);
    expect(await getDrift(viewer, previewed)).toMatchObject({ unchanged: 11, changed: 0, newlyMatching: 0 });

    await approve(app, previewed, { reason: 'Ticket 4411, from zq77@example.org' });
    const done = await awaitOperation(app, previewed, ['completed', 'failed']);
    expect(done).toMatchObject({
      result: 'succeeded',
      counts: { applied: 11 },
      select: { q: '[erased]' },
      reason: 'Ticket 4411, from [erased]',
      undo: null,
    });
    expect(await searchStore(app, bucket)).toEqual([]);
    expect(await storeSql`select answer from idempotency_keys`).toEqual([{ answer: null }]);
    expect(await storeSql`select from operations where erasure_secrets is not null`).toHaveLength(0);
    expect(await certificateOf(app, done)).toMatchObject({
      erased: { rows: 7, copies: 4 },
      remaining: nothing,
    });
    expect(await textOf(await downloadReceipt(viewer, { id: done.id, format: 'markdown' }))).toMatch(
      /found nothing[^]*Backups/,
    );

    expect(await getOperation(viewer, open)).toMatchObject({
      status: 'cancelled',
      select: { q: '[erased]' },
    });
    expect(await getOperation(viewer, unrelated)).toEqual(unrelated);
    const kept = await getOperation(viewer, purge);
    expect(kept.preview.samples.slice(3)).toEqual(purge.preview.samples.slice(3));
    const submissions = await listAudit(viewer, { action: 'operation.submitted' });
    expect(submissions.items.map(({ reason }) => reason)).toEqual(['[erased]', '[erased]', 'Weekly, in EUR']);
    expect(await verifyAudit(admin, {})).toMatchObject({ broken: null });
    expect(await verifyArchives(app.system, undefined, () => {})).toMatchObject({ lost: [], unchecked: [] });
    expect((await listArchives(viewer, { name: 'orders' })).items).toMatchObject([{ rows: 150 }]);
    await runOperation(app, { kind: 'restore', select: { operation: purge.id } });
    expect(await rowsOf(app)).toEqual(before);
  },
);

test('held rows and copies stay, as do rows that came after the dry run, and the certificate counts them', async () => {
  const app = await attachOrders({ allow });
  for (const event_type of ["'Invoiced'", "'OrderPaid'"]) {
    await app.orders.add(1, { ...zofia, event_type, ...sentDaysAgo(9) });
    await app.orders.add(2, { ...zofia, event_type, ...dead });
  }
  await runOperation(app, { kind: 'purge', select: { olderThan: '7d' } });
  const previewed = await dryRun(app, byEmail);
  await placeHold(app.operator, { name: 'orders', type: 'Invoiced', reason: 'Quillfeather disputes these' });
  await app.orders.add(1, zofia);
  await approve(app, previewed);
  const done = await awaitOperation(app, previewed, 'completed');

  expect(done.counts).toMatchObject({ selected: 6, applied: 3, skipped: 3 });
  expect(await certificateOf(app, done)).toMatchObject({
    erased: { rows: 2, copies: 1 },
    remaining: { ...nothing, rows: 1, heldRows: 2, heldCopies: 1, holds: 1 },
  });
  const again = await dryRun(app, byEmail);
  expect(again.preview.leftOut).toEqual([{ label: 'Under a hold', count: 3 }]);
  expect(again.preview.warnings).toContainEqual(expect.objectContaining({ code: 'held', count: 3 }));
});

test("it covers a state's own table, a version from before an edit, and a copy that was made after the dry run", async () => {
  const states = { ...ordersMapping.states, discarded: { table: 'public.parked' } };
  const orders = await createOrders({ allow, states });
  await orders.sql`create table parked (like outbox including all)`;
  const app = { ...(await createContexts({ orders: orders.source })), orders };
  await orders.add(1, { ...dead, payload: payloadOf("'Zofia Quillfeather'", "'typo@example.org'") });
  await orders.add(1, { ...zofia, ...sentDaysAgo(9) });
  await orders.sql.unsafe(`insert into parked (payload) values (${zofia.payload}), ('{}')`);
  const patch = [{ op: 'replace', path: '/customer', value: { id: 7, email: 'zq77@example.org' } }];
  await orders.sql`update outbox set payload = '{"customer": {"name": "Zofia Quillfeather"}}' where id = 1`;
  await runOperation(app, { kind: 'edit', change: { patch } });

  const previewed = await dryRun(app, byEmail);
  expect(previewed.preview.erasure).toMatchObject({ rows: 3, copies: 1 });
  await runOperation(app, { kind: 'purge', select: { olderThan: '7d' } });
  await approve(app, previewed);
  const done = await awaitOperation(app, previewed, ['completed', 'failed']);

  expect(await certificateOf(app, done)).toMatchObject({
    erased: { rows: 2, copies: 2 },
    remaining: nothing,
  });
  expect(await rowsOf(app)).toEqual([]);
  expect(await orders.sql`select id::int from parked`).toEqual([{ id: 2 }]);
  expect(await searchStore(app)).toEqual([]);
  expect(await verifyArchives(app.system, undefined, () => {})).toMatchObject({ chunks: 2, sound: 2 });
});

test('it does not complete while the bucket keeps an old chunk, and counts what it cannot read or change', async () => {
  const bucket = await startBucket();
  const app = await attachOrders({ allow }, bucket.settings);
  await app.orders.add(100, { ...others, ...sentDaysAgo(9) });
  await app.orders.add(2, { ...zofia, ...sentDaysAgo(9) });
  await runOperation(app, { kind: 'purge', select: { olderThan: '7d' } });
  bucket.objects.delete([...bucket.objects.keys()][0]);
  await app.storeSql`insert into audit_entries (sequence, at, actor, action, source, reason, detail, mac)
    values (-1, now(), 'a', 'hold.placed', 'orders', 'For zq77@example.org', '{}', '')`;

  bucket.refuses = 'DELETE';
  const approved = await approve(app, await dryRun(app, byEmail));
  await awaitOperation(app, approved, ({ statusReason }) => /bucket answered 403/.test(statusReason));
  expect(placesOf(await searchStore(app, bucket))).toContain('bucket');
  bucket.refuses = undefined;

  const done = await awaitOperation(app, approved, 'completed');
  expect(placesOf(await searchStore(app, bucket))).toEqual(['audit_entries']);
  expect((await certificateOf(app, done)).remaining).toEqual({
    ...nothing,
    unreadChunks: 1,
    releasedAuditEntries: 1,
  });
});

test('the sampler forgets the error of an erased row that it had been quoting', async () => {
  const orders = await createOrders({ allow });
  const failing = { attempt_count: 40, occurred_at: "now() - interval '2 days'" };
  await orders.add(1, { ...zofia, ...failing, last_error: "'No account for Zofia Quillfeather'" });
  const app = await watchSource(orders.source);
  const readings = async () => JSON.stringify(await app.storeSql`table health_readings`);
  await expect.poll(readings).toMatch(hers);

  await runOperation(app, byEmail);
  await app.next();
  expect(await readings()).not.toMatch(hers);
});

test('it is off until allowed, takes a filter alone, is never waived, and forgets its filter when cancelled', async () => {
  await expect(start(await attachOrders(), byEmail)).rejects.toThrow('`allow` does not list `erase`');
  const app = await attachOrders({ allow, approval: { waiveUpTo: 100, waiveDiscardsUpTo: 100 } });
  await app.orders.add(1, zofia);
  await expect(start(app, { kind: 'erase' })).rejects.toThrow('needs a filter');
  await expect(start(app, { kind: 'erase', select: { q: 'id:1', state: 'dead' } })).rejects.toThrow(
    'every state',
  );

  const previewed = await dryRun(app, { kind: 'erase', select: { q: 'aggregate:cust-quillfeather' } });
  expect(previewed.approvalsNeeded).toBe(1);
  await expect(approve(app, previewed, { confirm: 'other' })).rejects.toThrow("the source's name");
  await cancelOperation(app.operator, {
    id: previewed.id,
    reason: 'Zofia Quillfeather has changed her mind',
  });
  await awaitOperation(app, previewed, ({ select }) => select.q === '[erased]');
  expect(await searchStore(app)).toEqual([]);
  expect(await rowsOf(app)).toHaveLength(1);
});

test('a masked value is matched only exactly, with an audit entry, and only so often', async () => {
  const app = await attachOrders({ allow });
  const erase = (q) => start(app, { kind: 'erase', select: { q } });
  for (const q of ['-payload.customer.email:a@example.org', 'error:a@example.org', 'payload.password:>5'])
    await expect(erase(q), q).rejects.toThrow('is masked');
  await expect(start(app, { ...byEmail, kind: 'discard' })).rejects.toThrow('is masked');

  await erase(Array.from({ length: 20 }, (_, n) => `payload.email:guess${n}@example.org`).join(' OR '));
  await expect(erase(byEmail.select.q)).rejects.toMatchObject({ code: 'too-many-requests' });
  await erase('aggregate:42');
  app.advance(3_601_000);
  await erase(byEmail.select.q);
  const { items } = await listAudit(app.viewer, { action: 'filter.matchedMasked' });
  expect(items.map(({ detail }) => detail.values)).toEqual([1, 20]);
});
