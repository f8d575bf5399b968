import type { ChangeSummary } from '@/contract/change-summary';
import { type ColumnProblem, describeColumnProblem } from '@/contract/column-problem';
import { ConsoleError } from '@/contract/errors';
import type { Context } from '@/core/context';
import { inAttempt } from '@/core/operations/dry-run/freeze';
import { type StoredOperation, updateOperation } from '@/core/operations/stored-operation';
import type { Source } from '@/core/sources/source';
import type { Misfit } from '@/outbox/undoing';
import { presentName, presentNames } from './column-names';
import type { ArchivedOrigin } from './origins';

export interface ColumnCheck {
  /** Checks rows of one chunk. Each chunk has the columns that the table had when its batch ran. */
  add(origins: Pick<ArchivedOrigin, 'before' | 'image'>[]): Promise<void>;
  /** Fails the dry run if a value that has been checked so far would not go back as it was. */
  refuseMisfits(): Promise<void>;
  /** Fails the dry run if any value would not go back as it was. */
  finish(): Promise<void>;
}

function adviceOn({ column, target, problem, type }: ColumnProblem): string {
  const option = (name: string, key: string, value: string | null): string =>
    `\`select.${name}: ${JSON.stringify({ [key]: value })}\``;
  const giveUp = option('columns', column, null);
  if (problem === 'missing')
    return `If it was renamed, name it with ${option('columns', column, 'NEW_NAME')}. If it was dropped, give its values up with ${giveUp}.`;
  if (problem === 'generated') return `Make it a plain column, or give its values up with ${giveUp}.`;
  return `Change the type back, or accept it with ${option('convert', target, type)}.`;
}

/** For a dry run. It fails at once if the table lacks a column of the key, without which no row can be looked up. */
export async function startColumnCheck(
  context: Context,
  { outbox }: Source,
  operation: StoredOperation,
  original: ChangeSummary,
): Promise<ColumnCheck> {
  const { selection } = operation;
  const inTable = await outbox.undoing.columns(original);
  const archived = new Set<string>();
  /** By the column's name in the archive. */
  const misfits = new Map<string, Misfit>();
  /** The table's columns that some chunk has no values for. */
  const unfilled = new Set<string>();

  async function refuse(candidates: string[]): Promise<never> {
    const columnProblems = [...misfits].map(([column, misfit]) => ({ ...misfit, column, candidates }));
    await inAttempt(context, operation, (transaction) =>
      updateOperation(transaction, operation, { columnProblems }),
    );
    const sentences = columnProblems.map(
      (problem) => `${describeColumnProblem(problem)} ${adviceOn(problem)}`,
    );
    throw new ConsoleError('not-supported', sentences.join(' '));
  }

  for (const target of original.table.key.filter((name) => !inTable.includes(name))) {
    const column = Object.keys(selection.columns ?? {}).find(
      (name) => presentName(selection, name) === target,
    );
    misfits.set(column ?? target, { target, type: null, problem: 'missing' });
  }
  if (misfits.size > 0) await refuse(inTable);

  async function refuseMisfits(): Promise<void> {
    if (misfits.size > 0) await refuse([...unfilled]);
  }

  return {
    refuseMisfits,
    async add(origins) {
      const names = Object.keys(origins[0]?.before.row ?? {});
      if (names.length === 0) return;
      const filled = presentNames(selection, names);
      names.forEach((name) => archived.add(name));
      inTable.filter((name) => !filled.includes(name)).forEach((name) => unfilled.add(name));
      const images = origins.map(({ image }) => image);
      for (const misfit of await outbox.undoing.misfits(original, images, selection.convert ?? {}))
        misfits.set(
          names.find((name) => presentName(selection, name) === misfit.target) ?? misfit.target,
          misfit,
        );
    },
    async finish() {
      const unknown = Object.keys(selection.columns ?? {}).find((name) => !archived.has(name));
      if (unknown !== undefined && archived.size > 0)
        throw new ConsoleError(
          'invalid-input',
          `The archive has no column \`${unknown}\` for these rows. Remove it from \`select.columns\`.`,
        );
      await refuseMisfits();
    },
  };
}
