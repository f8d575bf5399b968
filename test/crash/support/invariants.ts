import { expect } from 'vitest';
import { outboxes } from './outboxes';

const sorted = (ids) => [...ids].sort();
function without(ids, others) {
  const known = new Set(others);
  return ids.filter((id) => !known.has(id));
}
const sumOf = (entries, action, figure = 'rows') =>
  entries.filter((entry) => entry.action === action).reduce((sum, { detail }) => sum + detail[figure], 0);

async function unconfirmedBatches(rig, operations) {
  const ids = operations.map(({ id }) => id);
  return (
    await rig.store`select from batches where status = 'unconfirmed' and operation_id = any(${ids}::uuid[])`
  ).length;
}

/** What the console says that an operation did, all through its API. */
export async function readClaims(rig, { id }) {
  const { counts } = await rig.read(`/operations/${id}`);
  const csv = await rig.read(`/operations/${id}/receipt/download`);
  const audit = await rig.read(`/audit/export?operation=${id}`);
  const archive = await rig.api('admin')('GET', `/operations/${id}/archive`);
  const lines = (text) => text.trim().split('\n');
  const receipt = lines(csv)
    .slice(1)
    .map((line) => line.split(','));
  const idsWith = (...outcomes) => receipt.filter((row) => outcomes.includes(row[1])).map(([rowId]) => rowId);
  return {
    counts,
    entries: lines(audit).map((line) => JSON.parse(line)),
    applied: idsWith('delivered', 'deadAgain', 'waiting', 'gone', 'done', 'recalled'),
    unknown: idsWith('unknown'),
    rolledBack: idsWith('rolledBack'),
    images: archive.status === 404 ? [] : lines(archive.body).map((line) => JSON.parse(line)),
  };
}

export function checkBooks({ selected }, { counts, entries, applied, unknown }) {
  expect(counts.selected, 'the selection').toBe(selected.length);
  expect(counts.applied + counts.skipped + counts.unknown, 'the counts add up').toBe(counts.selected);
  const { applied: appliedCount, unknown: unknownCount } = counts;
  expect([applied.length, unknown.length], 'the receipt').toEqual([appliedCount, unknownCount]);
  const corrected = (status) => sumOf(entries, 'operation.rechecked', status);
  expect(
    [
      sumOf(entries, 'batch.applied') - corrected('rolledBack') - corrected('unknown'),
      sumOf(entries, 'batch.unknown') + corrected('unknown'),
    ],
    'the audit log',
  ).toEqual([appliedCount, unknownCount]);
  const once = entries
    .map(({ action }) => action)
    .filter((action) => /^operation\.(?!paused|resumed|rechecked|followed)/.test(action));
  expect(once, 'each step of its life is audited once').toEqual([...new Set(once)]);
}

/** Where the operation takes its rows from, and where it inserts what it puts in their place. */
function tablesOf({ kind, source }) {
  const { home, inserts } = outboxes[source];
  if (kind === 'restore') return { takes: home };
  if (kind === 'recall') return inserts ? { takes: 'outbox', fills: home } : { takes: home };
  return { takes: home, fills: inserts ? 'outbox' : undefined };
}

async function checkSource(rig, operations, claims) {
  const [{ source, selected, kind }] = operations;
  const { takes, fills } = tablesOf(operations[0]);
  const log = await rig.source`select * from changes where source = ${source}`;
  const ours = log.filter((change) => change.by_console);
  const changes = ours.filter(({ relation }) => relation === takes);
  const changed = changes.map(({ id }) => id);
  const applied = claims.flatMap((claim) => claim.applied);
  const unknown = claims.flatMap((claim) => claim.unknown);

  expect(changed, 'no row is changed twice').toEqual([...new Set(changed)]);
  expect(without(changed, selected), 'none is outside the approved set').toEqual([]);
  expect(without(changed, [...applied, ...unknown]), 'none is changed without a record').toEqual([]);
  expect(applied, 'none is counted twice').toEqual([...new Set(applied)]);
  expect(without(applied, changed), 'what counts was changed').toEqual([]);
  expect(
    sorted(
      ours.filter(({ relation }) => relation !== takes).map((row) => `${row.relation} ${row.message_id}`),
    ),
    'each moved or copied row arrives once',
  ).toEqual(fills ? sorted(changes.map((row) => `${fills} ${row.message_id}`)) : []);
  // A restored row had no earlier self.
  if (kind === 'restore') return changed;
  const images = claims.flatMap((claim) => claim.images);
  const columns = Object.keys(changes[0]?.image ?? {});
  const textOf = (row) => JSON.stringify(columns.map((column) => row[column]));
  expect(
    without(
      changes.map(({ image }) => textOf(image)),
      images.map(({ row }) => textOf(row)),
    ),
    'each changed row has its before-image',
  ).toEqual([]);
  return changed;
}

/**
 * Waits for the operations to end by themselves, then holds what the console claims against what the source's trigger
 * logged. Returns each operation's counts and audit entries, and the ids that truly changed in its source.
 */
export async function checkInvariants(rig, operations, status = 'completed') {
  await rig.reach(operations, status);
  const results = [];
  for (const source of new Set(operations.map((operation) => operation.source))) {
    const own = operations.filter((operation) => operation.source === source);
    const claims = [];
    // One by one, since the console runs only two exports at once.
    for (const operation of own) claims.push(await readClaims(rig, operation));
    try {
      own.forEach((operation, index) => checkBooks(operation, claims[index]));
      const changed = await checkSource(rig, own, claims);
      results.push(
        ...claims.map(({ counts, entries, rolledBack }) => ({
          source,
          ...counts,
          entries,
          rolledBack,
          changed,
        })),
      );
    } catch (error) {
      throw Object.assign(error, { message: `${source}: ${error.message}` });
    }
  }
  expect((await rig.read('/audit/verification')).broken, 'the audit chain').toBeNull();
  expect(await unconfirmedBatches(rig, operations), 'batches left unsettled').toBe(0);
  return results;
}

/** The same, where nothing stood in the way: every selected row is changed, and known to be. */
export async function checkAllApplied(rig, operations) {
  const results = await checkInvariants(rig, operations);
  for (const { source, selected, applied, changed } of results)
    expect([applied, changed.length], source).toEqual([selected, selected]);
  return results;
}

/** Proves that a trap holds the batches where its step says. Each operation has one batch behind it. */
export async function checkStep(rig, operations, { recorded = false, committed = false, alone }) {
  if (alone) return;
  expect(await unconfirmedBatches(rig, operations), 'recorded batches').toBe(
    recorded ? operations.length : 0,
  );
  for (const { id, source } of operations) {
    const [first] =
      await rig.store`select row_count from batches where operation_id = ${id} order by id limit 1`;
    const changes =
      await rig.source`select distinct message_id from changes where source = ${source} and by_console`;
    expect(changes.length > first.row_count, `${source} has committed`).toBe(committed);
  }
}
