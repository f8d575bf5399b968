import { assignmentPattern } from '@/contract/config/repairs';
import type { Mapping } from '@/outbox/postgres/mapping';
import { namesIn } from '@/outbox/postgres/parser';
import { chosenVariants, nameParts, resolveParameters } from './parameters';
import { findPreset } from './preset';

export interface MissingColumn {
  table: string;
  column: string;
}

function textsIn(node: unknown): string[] {
  if (typeof node === 'string') return [node];
  if (typeof node !== 'object' || node === null) return [];
  // What an insertion into another table assigns to is not a column of ours.
  if ('into' in node && 'values' in node)
    return textsIn(node.values).map((text) => text.replace(assignmentPattern, '$2'));
  return Object.values(node).flatMap(textsIn);
}

/** The columns that a source's preset needs and its tables lack. A column that the settings no longer use is ignored. */
export async function missingPresetColumns({ settings, main, states }: Mapping): Promise<MissingColumn[]> {
  const preset = findPreset(settings.preset);
  if (!preset) return [];
  const { values } = resolveParameters(preset, settings.with ?? {}, settings.table);
  const fragments = textsIn([
    settings.where,
    settings.columns,
    settings.states,
    settings.replay,
    settings.discard,
  ]);
  const used = new Set((await Promise.all(fragments.map(namesIn))).flat());

  const tables = new Map([main, ...Object.values(states)].map(({ table }) => [table.name, table]));
  return [...tables.values()].flatMap((table) => {
    const bareName = nameParts(table.name).at(-1) ?? '';
    const expected =
      table.oid === main.table.oid
        ? [preset, ...chosenVariants(preset, values)]
        : preset.sideTables.filter(({ name }) => name.test(bareName));
    return expected
      .flatMap(({ columns = [] }) => columns)
      .filter((column) => used.has(column) && !table.columns.some(({ name }) => name === column))
      .map((column) => ({ table: table.name, column }));
  });
}
