import { expect, test } from 'vitest';
import { states } from '@/contract/states';
import { discoverSources } from '@/core/attach/discover-sources';
import { examineSource } from '@/core/doctor/examine-source';
import { takeQuickReading } from '@/core/health/quick-reading';
import { listCapabilities } from '@/core/operations/list-capabilities';
import { getMessage } from '@/core/triage/get-message';
import { listMessages } from '@/core/triage/list-messages';
import { describeTable } from '@/outbox/postgres/catalog';
import { wasPresetRun } from '@/outbox/preset-evidence';
import { missingPresetColumns } from '@/outbox/presets/missing-columns';
import { allPresets } from '@/outbox/presets/preset';
import { recognizePreset } from '@/outbox/presets/recognize-preset';
import { readFrom } from '@/test/support/attach';
import { createContexts } from '@/test/support/context';
import { runOperation } from '@/test/support/operations';
import { cases, createLibraryTables } from './cases';

const name = 'library';

async function attach(entry) {
  const database = await createLibraryTables(entry);
  const settings = {
    url: database.url,
    writable: true,
    ...entry.source,
    with: { ...entry.source.with, ...entry.with },
  };
  const contexts = await createContexts({ [name]: settings });
  const list = async (state) => (await listMessages(contexts.viewer, { name, state })).items;
  const idsByState = async () =>
    Object.fromEntries(
      await Promise.all(
        Object.keys(entry.rows).map(async (state) => [state, (await list(state)).map(({ id }) => id)]),
      ),
    );
  return { ...entry, ...database, contexts, list, idsByState, attached: contexts.system.sources.get(name) };
}

async function checkRecognition({ url, sql, source, finds = [source], sideTables, attached }) {
  expect((await discoverSources(url)).sources.map(({ settings }) => settings)).toEqual(finds);
  const tables = await sql`
    select format('%I.%I', table_schema, table_name) as name from information_schema.tables
    where table_schema not in ('pg_catalog', 'information_schema')`;
  await readFrom(attached.settings, async (transaction, mapping) => {
    const kinds = [];
    for (const table of tables)
      kinds.push((await recognizePreset(transaction, await describeTable(transaction, table.name)))?.kind);
    expect(kinds.filter((kind) => kind === 'sideTable')).toHaveLength(sideTables);
    expect(await missingPresetColumns(mapping)).toEqual([]);
  });
}

/** Libraries lack indexes, and the stand-in for the log is a trigger. Nothing else may worry the doctor. */
async function checkDoctor({ attached }) {
  const { checks } = await examineSource(attached, new Date());
  const complaints = checks.filter(({ severity }) => severity === 'error' || severity === 'warning');
  expect(complaints.filter(({ code }) => code !== 'indexes' && code !== 'triggers')).toEqual([]);
}

async function checkFigures({ attached, rows, oldest }) {
  const { backlog, dead, oldestAgeSeconds } = await takeQuickReading(attached);
  const figure = (value) =>
    value === undefined
      ? { value: null, quality: 'unknown', reason: expect.any(String) }
      : { value, quality: 'exact' };
  expect(backlog).toMatchObject(
    figure(rows.pending && rows.pending - (rows.scheduled ?? 0) + (rows.inFlight ?? 0)),
  );
  expect(dead).toMatchObject(figure(rows.dead));
  expect(oldestAgeSeconds).toMatchObject(figure(oldest === null ? undefined : expect.closeTo(oldest, -3)));
}

async function checkMessages({ contexts, list, idsByState, rows, shows }) {
  const ids = await idsByState();
  expect(Object.fromEntries(Object.entries(ids).map(([state, { length }]) => [state, length]))).toEqual(rows);
  const { retrying, scheduled, ...disjoint } = ids;
  expect(new Set(Object.values(disjoint).flat()).size).toBe(Object.values(disjoint).flat().length);
  for (const state of states.filter((state) => !(state in rows)))
    await expect(list(state), state).rejects.toMatchObject({ code: 'not-supported' });

  const { payload = '{"order": 7}', state, error, ...fields } = shows;
  const [{ id }] = await list(state);
  const message = await getMessage(contexts.viewer, { name, id, state });
  expect(message).toMatchObject({ id, ...fields, payload: expect.stringContaining(payload) });
  expect(message.error?.text).toBe(error);
}

async function checkCapabilities(library) {
  const { items } = await listCapabilities(library.contexts.viewer, { name });
  for (const kind of ['replay', 'discard', 'purge']) {
    const possible = items.filter((item) => item.kind === kind && item.unavailable === null);
    expect(
      possible.map(({ state }) => state),
      kind,
    ).toEqual(library[kind]);
  }
}

/** Runs one kind of operation on each state that allows it, on one row unless it is a purge. */
async function repair(library, kind) {
  const { contexts, attached, list, rows } = library;
  const taken = [];
  const selections = [];
  // The claims here are live, and a discard takes only stuck ones.
  const isRun = (state) => rows[state] !== 0 && !(kind === 'discard' && state === 'inFlight');
  for (const state of library[kind].filter(isRun)) {
    const ids = (await list(state in rows ? state : undefined))
      .map(({ id }) => id)
      .filter((id) => !taken.includes(id));
    const retrying = state === 'pending' && rows.retrying ? (await list('retrying')).map(({ id }) => id) : [];
    const pick = kind === 'replay' && library.pick?.[state];
    const [picked] = pick
      ? await library.sql.unsafe(`select id::text from ${attached.settings.table} where ${pick}`)
      : [];
    const chosen = kind === 'purge' ? ids : [picked?.id ?? ids.find((id) => !retrying.includes(id))];
    taken.push(...chosen);
    const select =
      kind === 'purge' && state === 'sent' ? { state, olderThan: '1ms' } : { state, ids: chosen };
    selections.push({ select, count: chosen.length });
  }
  await Promise.all(
    selections.map(async ({ select, count }) => {
      const operation = await runOperation(contexts, { source: name, kind, select });
      expect(operation, `${kind} of ${select.state}`).toMatchObject({
        statusReason: null,
        status: 'completed',
        counts: { selected: count, applied: count },
      });
      const warnings = operation.preview.warnings.map(({ message }) => message);
      expect(warnings).toEqual(expect.arrayContaining(attached.settings.warnings[kind]));
      expect(warnings.some((text) => text.includes('has not been run'))).toBe(
        !wasPresetRun(attached.settings),
      );
    }),
  );
  return taken;
}

async function checkReplay(library) {
  const { sql, due, attached } = library;
  const countDue = async () => Number((await sql.unsafe(due).values())[0][0]);
  const { notify } = attached.settings.replay;
  const notified = [];
  const listener = notify && (await sql.listen(notify.channel, (payload) => notified.push(payload)));

  const before = await countDue();
  const replayed = await repair(library, 'replay');
  expect(await countDue()).toBe(before + replayed.length);
  if (listener) {
    await expect.poll(() => notified).toContain(library.notifies);
    await sql.end();
  }
}

async function checkRemoval(library) {
  const discarded = await repair(library, 'discard');
  const { discarded: _, ...others } = await library.idsByState();
  expect(
    Object.values(others)
      .flat()
      .filter((id) => discarded.includes(id)),
  ).toEqual([]);

  const before = await library.idsByState();
  await repair(library, 'purge');
  expect(await library.idsByState()).toEqual({
    ...before,
    ...Object.fromEntries(library.purge.map((state) => [state, []])),
  });
}

test('every preset has a case', () => {
  expect(new Set(cases.map(({ source }) => source.preset))).toEqual(new Set(allPresets().keys()));
});

test.for(cases)('$name', async (entry) => {
  const library = await attach(entry);
  await checkRecognition(library);
  await checkDoctor(library);
  await checkFigures(library);
  await checkMessages(library);
  await checkCapabilities(library);
  if (entry.replay.length > 0) await checkReplay(library);
  await checkRemoval(library);
});
