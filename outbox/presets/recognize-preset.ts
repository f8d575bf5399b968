import type { Table } from '@/outbox/postgres/catalog';
import type { Transaction } from '@/outbox/postgres/connection';
import { presetSettings } from './apply-preset';
import { chosenVariants, nameParts, resolveParameters } from './parameters';
import { allPresets, type Preset } from './preset';
import { runPresetQuery } from './run-query';

type Parameters = Record<string, string | string[]>;

export interface RecognizedSource {
  /** What distinguishes it from the table's other sources, such as its queue; undefined if there are none. */
  label: string | undefined;
  /** With a `url`, these are a working source. */
  settings: { preset: string; table: string; with?: Parameters };
  /** What was taken for granted, to be printed as comments. */
  notes: string[];
  /** What the database does not show, and the reader must fill in. */
  questions: string[];
}

export type Recognition =
  | { kind: 'outbox'; library: string; sources: RecognizedSource[] }
  | { kind: 'sideTable'; library: string; holds: string };

function hasColumns(table: Table, names: string[]): boolean {
  return names.every((name) => table.columns.some((column) => column.name === name));
}

/** The parameters that the table's columns decide, or undefined if it is not this preset's table. */
function parametersFromColumns(preset: Preset, table: Table): Parameters | undefined {
  const { unlessColumn } = preset.recognize;
  if (!hasColumns(table, preset.columns) || table.columns.some(({ name }) => unlessColumn?.test(name)))
    return undefined;
  const shaped = preset.variants.filter(({ columns }) => columns !== undefined);
  const decided: Parameters = {};
  for (const name of shaped.flatMap(({ when }) => Object.keys(when))) {
    const value = shaped.find(({ when, columns = [] }) => name in when && hasColumns(table, columns))?.when[
      name
    ];
    if (value == null) return undefined;
    decided[name] = value;
  }
  return decided;
}

/** One set of parameters for each source. */
async function parametersFromQuery(
  transaction: Transaction,
  preset: Preset,
  table: Table,
): Promise<Parameters[]> {
  const { query, unless } = preset.recognize;
  const { values } = resolveParameters({ ...preset, parameters: {} }, {}, table.name);
  if (unless && (await runPresetQuery(transaction, `select where ${unless}`, values)).length > 0) return [];
  if (query === undefined) return [{}];
  const rows = await runPresetQuery<Record<string, Parameters[string] | null>>(transaction, query, values);
  const found = rows.map((row) =>
    Object.fromEntries(
      Object.entries(row).filter((entry): entry is [string, Parameters[string]] => entry[1] !== null),
    ),
  );
  return found.length > 0 ? found : [{}];
}

function sourceOf(name: string, preset: Preset, table: Table, found: Parameters): RecognizedSource | [] {
  const { label, ...parameters } = found;
  const { values, problems } = resolveParameters(preset, parameters, table.name);
  if (problems.length > 0) return [];
  const stated = Object.entries(parameters).filter(
    ([key, value]) => value !== preset.parameters[key]?.default,
  );
  const { assumptions = [] } = presetSettings(preset, values) as { assumptions?: string[] };
  const questions = chosenVariants(preset, values).flatMap(({ ask }) => ask ?? []);
  return {
    label: label?.toString(),
    settings: {
      preset: name,
      table: table.name,
      ...(stated.length > 0 && { with: Object.fromEntries(stated) }),
    },
    notes: [...new Set([...preset.recognize.notes, ...assumptions])].filter(
      (note) => !questions.includes(note),
    ),
    questions,
  };
}

function recognizeSideTable(table: Table): Recognition | undefined {
  const bareName = nameParts(table.name).at(-1) ?? '';
  for (const { library, sideTables } of allPresets().values()) {
    const side = sideTables.find(({ name, columns }) => name.test(bareName) && hasColumns(table, columns));
    if (side) return { kind: 'sideTable', library, holds: side.holds };
  }
  return undefined;
}

/**
 * Which library a table belongs to, if any. A table that the user `named` is taken for an outbox if it has the
 * columns of one, as some libraries' inboxes do.
 */
export async function recognizePreset(
  transaction: Transaction,
  table: Table,
  { named = false } = {},
): Promise<Recognition | undefined> {
  const side = recognizeSideTable(table);
  if (side && !named) return side;
  for (const [name, preset] of allPresets()) {
    const decided = parametersFromColumns(preset, table);
    if (!decided) continue;
    const sources = (await parametersFromQuery(transaction, preset, table)).flatMap((found) =>
      sourceOf(name, preset, table, { ...decided, ...found }),
    );
    if (sources.length > 0) return { kind: 'outbox', library: preset.library, sources };
  }
  return side;
}
