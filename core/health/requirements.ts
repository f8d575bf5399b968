import { whyUnmapped } from '@/contract/config/mapped-fields';
import type { Columns } from '@/contract/config/mapping';
import type { SourceSettings } from '@/contract/config/source';
import { type MappedState, mappedState } from '@/contract/states';

/** A part of the mapping that a figure cannot do without. */
export type Requirement = MappedState | keyof Columns;

function whyNoState(settings: SourceSettings, state: MappedState): string | undefined {
  if (state === 'sent' && settings.relay.deletesOnSuccess)
    return 'The relay deletes the rows that it has delivered.';
  return settings.states[state] === undefined ? whyUnmapped(settings, state) : undefined;
}

/** A state in a table of its own may map a column that the main table lacks. */
function whyNoColumn(
  settings: SourceSettings,
  column: keyof Columns,
  state: MappedState,
): string | undefined {
  const rows = settings.states[state];
  if (settings.columns[column] ?? (typeof rows === 'object' && rows.columns[column])) return undefined;
  return settings.unavailable[column] ?? `The mapping has no \`columns.${column}\`.`;
}

/** The first of `needs` that the mapping lacks, in words. The first need names the state whose columns are meant. */
export function whyNotMapped(settings: SourceSettings, needs: Requirement[]): string | undefined {
  const owner = mappedState.safeParse(needs[0]).data ?? 'pending';
  return needs
    .map((need) => {
      const state = mappedState.safeParse(need).data;
      return state ? whyNoState(settings, state) : whyNoColumn(settings, need as keyof Columns, owner);
    })
    .find((reason) => reason !== undefined);
}
