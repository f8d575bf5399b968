// `select.columns` says what the table now calls an archived column, or gives its values up.
import type { ChangeSummary, Image, TableReference } from '@/contract/change-summary';
import type { SourceSettings } from '@/contract/config/source';
import { ConsoleError } from '@/contract/errors';
import { isLong } from '@/contract/long-text';
import type { PreviewWarning, Selection } from '@/contract/operation';
import { maskerFor } from '@/core/masking/masker';
import type { BeforeImage } from '@/outbox/batches';

/** Null for a column that is given up. */
export function presentName({ columns = {} }: Selection, archived: string): string | null {
  return Object.hasOwn(columns, archived) ? (columns[archived] ?? null) : archived;
}

export function presentNames(selection: Selection, archived: string[]): string[] {
  return archived.flatMap((name) => presentName(selection, name) ?? []);
}

export function renameSummary(selection: Selection, summary: ChangeSummary): ChangeSummary {
  const { table, into, columns } = summary;
  const rename = ({ name, key }: TableReference): TableReference => ({
    name,
    key: presentNames(selection, key),
  });
  return {
    ...summary,
    table: rename(table),
    into: into?.name === table.name ? rename(into) : into,
    columns: presentNames(selection, columns),
  };
}

export function renameImage<Text>(selection: Selection, image: Image<Text>): Image<Text> {
  if (!selection.columns) return image;
  const renamed = new Map<string, Text>();
  for (const [archived, text] of Object.entries(image)) {
    const name = presentName(selection, archived);
    if (name === null) continue;
    if (renamed.has(name)) {
      throw new ConsoleError(
        'invalid-input',
        `Two archived columns would go into \`${name}\`. In \`select.columns\`, give one of them another name, or give it up.`,
      );
    }
    renamed.set(name, text);
  }
  return Object.fromEntries(renamed);
}

export function renameColumns(selection: Selection, image: BeforeImage): BeforeImage {
  return { ...image, row: renameImage(selection, image.row) };
}

/**
 * For a filter or a preview. It lacks a value that its new name would mask less than its old one, or a renaming could
 * give a secret away with no approval.
 */
export function renameForReading(
  settings: SourceSettings,
  selection: Selection,
  image: BeforeImage,
): BeforeImage {
  if (!selection.columns) return image;
  const masker = maskerFor(settings);
  const row = Object.entries(image.row).filter(([archived, text]) => {
    const name = presentName(selection, archived);
    if (name === null || name === archived) return true;
    if (isLong(text)) return false;
    const shown = masker.column(name, text);
    return masker.column(archived, shown) === shown;
  });
  return renameColumns(selection, { ...image, row: Object.fromEntries(row) });
}

/** Tells the approver what the request does to columns. */
export function columnWarnings({ columns = {}, convert = {} }: Selection): PreviewWarning[] {
  return [
    ...Object.entries(columns).map(([archived, name]) =>
      name === null
        ? `The archived values of \`${archived}\` are given up, and will not be put back.`
        : `The archived values of \`${archived}\` go into \`${name}\`.`,
    ),
    ...Object.entries(convert).map(
      ([name, type]) =>
        `The values for \`${name}\` are converted to ${type}, which may round or rewrite them. A row whose value it rejects is skipped.`,
    ),
  ].map((message) => ({ code: 'columns', message }));
}
